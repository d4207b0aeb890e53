// Chooses RDMA ports and their addresses from a description of the machine. Pure.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace railyard::traffic {

struct GidEntry {
  int index = 0;
  std::array<std::uint8_t, 16> address{};
  bool roce_v2 = false;
};

struct PortDescription {
  std::string device;
  int port = 1;
  bool software = false;  ///< Soft-RoCE.
  bool active = true;
  bool infiniband = false;
  std::uint16_t lid = 0;
  int mtu = 4096;
  std::vector<GidEntry> gids;

  /// For example, "mlx5_0:1".
  [[nodiscard]] std::string name() const { return device + ":" + std::to_string(port); }
};

struct DeviceRequest {
  std::vector<std::string> devices;  ///< NAME or NAME:PORT, one a plane. Empty to let us choose.
  std::string hca_filter;            ///< As NCCL_IB_HCA: `[^][=]name[:port],...`.
  std::optional<int> gid_index;
  int local_rank = 0;  ///< The ranks of a machine take its ports in turn.
};

struct ChosenPort {
  PortDescription port;
  GidEntry gid;
};

/// One port for each plane. Throws MachineError, with what the machine has, if there is none.
std::vector<ChosenPort> select_ports(const std::vector<PortDescription>& ports,
                                     const DeviceRequest& request);

}  // namespace railyard::traffic
