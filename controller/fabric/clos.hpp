// Generates a two-tier Clos fabric: planes that share no switch, each of leaves and spines.
#pragma once

#include <optional>
#include <string>

#include "controller/fabric/fabric.hpp"

namespace railyard {

/// `rail`: a leaf serves one rail of its hosts. `tor`: it serves all their rails.
enum class Layout { rail, tor };

// What the address plan has room for.
inline constexpr int max_gpus = 16384;
inline constexpr int max_planes = 16;
inline constexpr int max_spines = 1024;

struct ClosSpec {
  std::string name;
  int hosts = 0;
  int hosts_per_leaf = 4;
  int rails = 1;
  int planes = 2;
  Layout layout = Layout::rail;
  int spines = 2;   ///< In each plane.
  int uplinks = 1;  ///< Between each leaf and each spine.
  BitRate port_rate = 400_Gbps;
  std::optional<BitRate> uplink_rate;  ///< The port rate if absent.
  int mtu = 9000;
  AddressFamily address_family = AddressFamily::ipv4;
  std::optional<ScaleUp> scale_up;
  Seconds hop_latency{};
  std::optional<Bytes> buffer;
  std::optional<double> dilation;
};

int leaves_per_plane(const ClosSpec& spec);

/// Nodes are hosts, then each plane's leaves and spines. Cables are the hosts', in the order of
/// `host_ports`, then the uplinks by plane, leaf and spine.
Fabric generate_clos(const ClosSpec& spec);

}  // namespace railyard
