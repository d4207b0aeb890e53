#include "controller/lab/agent/ports/loose_end.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "controller/system/namespaces.hpp"

namespace railyard {

LooseEnd::LooseEnd(RunningNode& from, int interface_index, VethEnd destination)
    : destination_(std::move(destination)) {
  const NetworkVisit empty_namespace;
  waiting_room_ = own_network_namespace();
  netlink_.emplace();
  from.netlink.move_interface(interface_index, {waiting_room_.get(), index_, destination_.name});
  run_batch({"ip"}, std::nullopt,
            {fmt::format("link set dev {} address {} mtu {}", destination_.name, destination_.mac,
                         destination_.mtu)});
}

void LooseEnd::plug_in() {
  const Fd node = open_file(network_namespace_of(destination_.pid), O_RDONLY);
  netlink_->move_interface(index_, {node.get(), index_, destination_.name});
}

}  // namespace railyard
