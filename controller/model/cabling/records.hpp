// To check the cabling of a real fabric, Railyard needs two things from its operator: the plan,
// which says where each cable should be, and each node's LLDP dump, which says where it is.
#pragma once

#include <map>
#include <set>

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

struct CablingPlan {
  std::string format;         ///< The kind of file that held the plan, such as "DOT".
  std::vector<Cable> cables;  ///< Each cable is listed once, and has no rate or MTU.
  std::set<std::string> nodes;
  /// Ports that are not checked, because they lead out of the plan or are shut down.
  std::set<Port> exempt;
  /// Ports whose name in the plan is their LLDP port description, rather than their LLDP port id.
  std::set<Port> described;
  std::map<std::string, Port> macs;  ///< Ports by their MAC addresses, in lower case.
  /// If the plan is a topology file of containerlab (a tool that builds networks of containers),
  /// this is the text that containerlab puts before each node's name, such as "clab-mylab-".
  std::string node_prefix;
  std::vector<std::string> warnings;
};

/// What one neighbour said about itself over LLDP. Any field but `local_port` may be empty.
struct Advertisement {
  std::string local_port;
  std::string system_name;
  std::string chassis_id;
  std::string port_id;
  std::string port_id_type;  ///< What `port_id` holds: "ifname", "mac", "local" and so on.
  std::string port_description;
};

/// The LLDP neighbours of one node, as `lldpctl` listed them there.
struct LldpDump {
  std::string file;
  std::string own_name;  ///< The node's name for itself, which only SONiC's dumps give.
  std::vector<Advertisement> neighbours;
};

/// Each node's dump, keyed by the plan's name for the node.
using LldpDumps = std::map<std::string, LldpDump>;

struct CablingRecords {
  CablingPlan plan;
  LldpDumps dumps;
  std::vector<std::string> warnings;  ///< What looked wrong in the plan or in a dump.
};

}  // namespace railyard
