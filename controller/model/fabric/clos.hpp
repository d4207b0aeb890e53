// Generates a Clos fabric: planes that share no switch, each of two or three tiers.
#pragma once

#include <optional>
#include <string>

#include "controller/model/fabric/lab_source.hpp"

namespace railyard {

/// `rail`: a leaf serves one rail of its hosts. `tor`: it serves all their rails.
enum class Layout { rail, tor };

// What the address plan has room for.
inline constexpr int max_gpus = 16384;
inline constexpr int max_planes = 16;
inline constexpr int max_spines = 1024;
inline constexpr int max_spines_in_plane = 4096;
inline constexpr int max_cores = 4095;

inline constexpr int max_rails = 72;
inline constexpr int max_uplinks = 64;

/// What a fabric file says. Each member has a row in fabric_keys.cpp, which describes it.
struct ClosSpec {
  std::string name;
  int hosts = 0;
  int hosts_per_leaf = 4;
  int rails = 1;
  int planes = 2;
  Layout layout = Layout::rail;
  int spines = 2;   ///< In each pod. Two tiers make one pod a plane.
  int uplinks = 1;  ///< Between each leaf and each spine.
  BitRate port_rate = 400_Gbps;
  std::optional<BitRate> uplink_rate;  ///< The port rate if absent.
  int mtu = 9000;
  AddressFamily address_family = AddressFamily::ipv4;
  std::optional<ScaleUp> scale_up;
  Seconds hop_latency{};
  std::optional<Bytes> buffer;
  std::optional<double> dilation;
  int tiers = 2;
  int leaves_per_pod = 2;  ///< Only with three tiers, as are `cores` and `core_rate`.
  /// In each plane, a multiple of `spines`: the n-th spine of every pod has the n-th share of them.
  int cores = 4;
  std::optional<BitRate> core_rate;  ///< The uplink rate if absent.
  HostRouting host_routing = HostRouting::fixed;
  std::optional<FabricQos> qos;
  Images images;
};

int leaves_per_plane(const ClosSpec& spec);
int pods_per_plane(const ClosSpec& spec);

/// Nodes are hosts, then each plane's leaves, spines and cores. Cables are the hosts', in the order
/// of `host_ports`, then each plane's uplinks by leaf and spine, and by spine and core.
Fabric generate_clos(const ClosSpec& spec);

}  // namespace railyard
