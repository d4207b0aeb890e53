#include "trafficgen/transport/device_selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "common/errors.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "trafficgen/transport/name_filter.hpp"

namespace railyard::traffic {
namespace {

std::string inventory(const std::vector<PortDescription>& ports) {
  const auto names = transformed(ports, [](const PortDescription& port) {
    return port.name() + (port.active ? "" : " (down)");
  });
  return "this machine has " + join(names, ", ");
}

bool is_ipv4(const GidEntry& gid) {
  constexpr std::array<std::uint8_t, 12> mapped{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  return std::equal(mapped.begin(), mapped.end(), gid.address.begin());
}

bool is_link_local(const GidEntry& gid) {
  return is_ipv4(gid) ? gid.address[12] == 169 && gid.address[13] == 254
                      : gid.address[0] == 0xfe && (gid.address[1] & 0xc0U) == 0x80;
}

std::optional<GidEntry> find_gid(const PortDescription& port, std::optional<int> index) {
  if (port.infiniband) {
    return GidEntry{};  // Addressed by LID.
  }
  std::optional<GidEntry> best;
  for (const GidEntry& gid : port.gids) {
    const bool fits = index ? gid.index == *index : gid.roce_v2 && !is_link_local(gid);
    if (fits && (!best || (is_ipv4(gid) && !is_ipv4(*best)))) {
      best = gid;
    }
  }
  return best;
}

ChosenPort with_gid(const PortDescription& port, std::optional<int> index) {
  if (const std::optional<GidEntry> gid = find_gid(port, index)) {
    return {port, *gid};
  }
  // A gap in the table means that an address was removed, which is no fault of the user's command.
  if (index &&
      std::ranges::any_of(port.gids, [&](const GidEntry& gid) { return gid.index > *index; })) {
    throw NoAddress(
        fmt::format("{} has no GID at index {}, and its address may have moved to another: see "
                    "`ibv_devinfo -v`, or leave out --gid-index and NCCL_IB_GID_INDEX",
                    port.name(), *index));
  }
  if (index) {
    throw MachineError(
        fmt::format("{} has no GID at index {}: see `ibv_devinfo -v`, or leave out --gid-index and "
                    "NCCL_IB_GID_INDEX",
                    port.name(), *index));
  }
  throw NoAddress(fmt::format(
      "{} has no routable RoCEv2 GID: give its network interface an IP address, or use --gid-index",
      port.name()));
}

const PortDescription& named_port(const std::vector<PortDescription>& ports,
                                  const std::string& name) {
  const PortDescription* found = nullptr;
  for (const PortDescription& port : ports) {
    if ((port.device == name || port.name() == name) &&
        (found == nullptr || (port.active && !found->active))) {
      found = &port;
    }
  }
  if (found == nullptr) {
    throw MachineError(fmt::format("no RDMA device \"{}\": {}", name, inventory(ports)));
  }
  return *found;
}

}  // namespace

std::vector<ChosenPort> select_ports(const std::vector<PortDescription>& ports,
                                     const DeviceRequest& request) {
  if (ports.empty()) {
    throw MachineError(
        "this machine has no RDMA device: load its driver, add Soft-RoCE with `rdma link add rxe0 "
        "type rxe netdev IFACE`, run inside `railyard sandbox`, or ask for --transport tcp");
  }
  if (!request.devices.empty()) {
    return transformed(request.devices, [&](const std::string& name) {
      return with_gid(named_port(ports, name), request.gid_index);
    });
  }

  std::vector<PortDescription> candidates = ports;
  std::erase_if(candidates, [&](const PortDescription& port) {
    return !port.active || !filter_admits(request.hca_filter, port.device, port.port);
  });
  if (candidates.empty()) {
    throw MachineError(
        fmt::format("no active RDMA port{}: {}",
                    request.hca_filter.empty() ? "" : " matches NCCL_IB_HCA=" + request.hca_filter,
                    inventory(ports)));
  }
  // Hardware first, then ports with an address. InfiniBand and Ethernet cannot be mixed, and where
  // a machine has both, InfiniBand is the compute fabric.
  const auto drawbacks = [&](const PortDescription& port) {
    return std::tuple{port.software, !find_gid(port, request.gid_index), !port.infiniband};
  };
  const auto fewest = drawbacks(std::ranges::min(candidates, {}, drawbacks));
  std::erase_if(candidates, [&](const PortDescription& port) { return drawbacks(port) != fewest; });
  // By length first, so that mlx5_2 comes before mlx5_10.
  std::ranges::sort(candidates, {}, [](const PortDescription& port) {
    return std::tuple{port.device.size(), port.device, port.port};
  });
  return {with_gid(candidates[request.local_rank % candidates.size()], request.gid_index)};
}

}  // namespace railyard::traffic
