// To check the cabling of a real fabric, Railyard needs two things from its operator: the plan,
// which says where each cable should be, and each node's LLDP dump, which says where it is.
#pragma once

#include <map>
#include <set>

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

struct CablingPlan {
  std::string format;         ///< The kind of file that it was read from, such as "DOT".
  std::vector<Cable> cables;  ///< Each cable once, without a rate or an MTU.
  std::set<std::string> nodes;
  /// Ports that lead out of the plan, or are shut down: whatever they see is right.
  std::set<Port> exempt;
  /// Ports that the plan names by their LLDP description.
  std::set<Port> described;
  std::map<std::string, Port> macs;  ///< Ports by their MAC addresses, in lower case.
  std::string node_prefix;           ///< What containerlab puts before a node's name.
  std::vector<std::string> warnings;
};

/// What one neighbour said about itself over LLDP. Any field but `local_port` may be empty.
struct Advertisement {
  std::string local_port;
  std::string system_name;
  std::string chassis_id;
  std::string port_id;
  std::string port_id_type;  ///< "ifname", "mac", "local" and so on.
  std::string port_description;
};

/// The neighbours of one node.
struct LldpDump {
  std::string file;
  std::string own_name;  ///< The node's name for itself, which only SONiC's dumps give.
  std::vector<Advertisement> neighbours;
};

/// Dumps by the plan's name for their node.
using LldpDumps = std::map<std::string, LldpDump>;

struct CablingRecords {
  CablingPlan plan;
  LldpDumps dumps;
  std::vector<std::string> warnings;  ///< What looked wrong in the plan's file or in a dump's.
};

}  // namespace railyard
