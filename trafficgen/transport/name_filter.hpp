// Users of NCCL choose RDMA devices with the variable NCCL_IB_HCA, and network interfaces with
// NCCL_SOCKET_IFNAME. The traffic generator obeys both. They share one syntax, which is matched
// here.
#pragma once

#include <optional>
#include <string_view>

namespace railyard::traffic {

/// Returns whether a filter of the form `[^][=]name[:port],...` admits the device. Each name
/// matches as a prefix, or exactly if `=` is given. A leading `^` inverts the filter, so "^mlx5"
/// admits every device whose name does not start with mlx5. An empty filter admits everything.
bool filter_admits(std::string_view filter, std::string_view name, std::optional<int> port = {});

}  // namespace railyard::traffic
