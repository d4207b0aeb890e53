// The plan of a network: nodes, the cables between their ports, and the hosts' addresses.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/units.hpp"
#include "controller/model/fabric/qos.hpp"

namespace railyard {

/// One end of a cable, written "h3:r0a".
struct Port {
  std::string node;
  std::string name;
  auto operator<=>(const Port&) const = default;
};

std::string to_string(const Port& port);

/// The direction of a cable, seen from the end that is named: `tx` leaves by that port.
enum class Direction { both, tx, rx };

std::string to_string(Direction direction);

/// Routers and other nodes of a user's own lab are `other`.
enum class Role { host, leaf, spine, core, other };

std::string to_string(Role role);

enum class AddressFamily { ipv4, ipv6 };

/// `fixed`: a host port has an address of its leaf port's subnet. `bgp`: it announces its own.
enum class HostRouting { fixed, bgp };

struct Node {
  std::string name;
  Role role = Role::other;
  std::optional<int> plane;  ///< Switches only; 0 is plane "a".
  std::uint32_t asn = 0;
  std::string router_id;
  std::string loopback;  ///< With its prefix length.
};

// BGP unnumbered runs over IPv6, which needs an MTU of 1280.
inline constexpr int min_mtu = 1280;
inline constexpr int max_mtu = 9500;

struct Cable {
  Port a;  ///< The end nearer to the hosts.
  Port b;
  BitRate rate;
  int mtu = 0;
};

/// A port that carries RDMA. The rank of a (host, rail) owns one such port in each plane.
struct HostPort {
  Port port;
  int rail = 0;
  int plane = 0;
  /// The rest is empty for a user's own lab, whose addresses are discovered once it runs.
  std::string address;
  std::string gateway;
  std::string subnet;  ///< The link's /31 or /127.
};

/// GPUs that reach each other's memory without the fabric.
struct ScaleUp {
  int gpus = 0;  ///< A domain is this many consecutive GPUs, counted by host and then by rail.
  BitRate rate;  ///< A GPU, per direction.
};

struct Fabric {
  std::string name;
  /// False for a user's own lab: nothing is then known of its sessions and routes.
  bool generated = true;
  AddressFamily address_family = AddressFamily::ipv4;
  std::vector<Node> nodes;
  std::vector<Cable> cables;
  std::vector<HostPort> host_ports;         ///< By host, then rail, then plane.
  std::vector<std::string> plane_prefixes;  ///< Empty for a user's own lab.
  std::optional<ScaleUp> scale_up;
  Seconds hop_latency{};        ///< Each cable, one way, in fabric time.
  std::optional<Bytes> buffer;  ///< Each switch port; without it ports never drop.
  double dilation = 1;          ///< Lab time over fabric time.
  HostRouting host_routing = HostRouting::fixed;
  std::optional<FabricQos> qos;
};

const Node* find_node(const Fabric& fabric, std::string_view name);
/// A cable is found by either end.
const Cable* find_cable(const std::vector<Cable>& cables, const Port& end);
const Port& far_end(const Cable& cable, const Port& end);
const HostPort* find_host_port(const Fabric& fabric, const Port& port);
bool is_host(const Fabric& fabric, std::string_view node);
std::vector<std::string> host_names(const Fabric& fabric);
/// "a" for plane 0.
std::string plane_name(int plane);
int plane_count(const Fabric& fabric);
/// Absent between the routers of a user's own lab.
std::optional<int> plane_of(const Fabric& fabric, const Cable& cable);

/// Locally administered and derived from the names, so that link-local addresses, and with them
/// the order of ECMP next hops, are the same on every start.
std::string mac_address(const Port& port);

}  // namespace railyard
