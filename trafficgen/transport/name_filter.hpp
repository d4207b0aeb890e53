// The syntax that NCCL_IB_HCA and NCCL_SOCKET_IFNAME share.
#pragma once

#include <optional>
#include <string_view>

namespace railyard::traffic {

/// The filter is `[^][=]name[:port],...`. Names are prefixes, or with `=` exact; `^` excludes them.
/// An empty filter admits everything.
bool filter_admits(std::string_view filter, std::string_view name, std::optional<int> port = {});

}  // namespace railyard::traffic
