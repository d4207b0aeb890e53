// After a case, the lab is inspected as an operator would inspect it: carriers, LLDP, BGP sessions,
// routes and GIDs are read, and probes are sent across every cable. A Survey holds all of that.
#pragma once

#include <optional>

#include "controller/model/observation/observation.hpp"

namespace railyard {

struct PortState {
  Port port;
  bool carrier = false;
  int mtu = 0;
  int carrier_changes = 0;  ///< While it was watched.
};

struct Neighbour {
  Port port;
  Port seen;
};

struct Lldp {
  std::vector<std::string> nodes;  ///< Those that were asked.
  std::vector<Neighbour> neighbours;
};

struct BgpSession {
  Port end;  ///< The node, and its name for the neighbour.
  std::string state;
  int prefixes = 0;  ///< Accepted from the neighbour.
};

/// A switch's best route to a host port. There is no row where it has none.
struct Forwarding {
  std::string node;
  Port destination;
  std::vector<std::string> ports;
  bool by_default = false;
};

/// How many of the flow labels that were tried between two ports take this path.
struct TracedPath {
  Path path;
  int labels = 0;
};

struct Probe {
  Path path;
  int sent = 0;
  int received = 0;
  std::optional<Seconds> delay;  ///< The least of one way, in lab time.
  int large_size = 0;            ///< An IP packet as large as the plan allows.
  bool large_arrived = false;
};

struct Gid {
  int index = 0;
  std::string address;
  bool roce_v2 = false;
};

struct GidTable {
  Port port;
  std::string address;  ///< The port's own.
  std::vector<Gid> gids;
};

/// What a host port carried beyond what its RDMA device counted.
struct OtherTraffic {
  Port port;
  Bytes sent;
  Bytes received;
};

struct Survey {
  std::vector<PortState> ports;
  Lldp lldp;
  std::vector<BgpSession> sessions;
  std::vector<std::string> silent_routers;  ///< They should run bgpd, and it has no neighbour.
  std::vector<Forwarding> routes;
  std::vector<GidTable> gids;
  std::vector<OtherTraffic> other_traffic;  ///< While nothing of ours ran.
  std::vector<TracedPath> paths;
  std::vector<Probe> probes;
  std::vector<LinkCounters> links;  ///< While the probes ran.
  std::vector<QueueHistory> loads;  ///< While probes filled each cable in turn.
};

}  // namespace railyard
