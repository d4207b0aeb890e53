// A fault can move a host's cable to another switch port. The host's end of the veth pair must
// stay, because its RDMA device would vanish with it, and fail every queue pair. So only the
// switch's end moves, as when someone pulls a plug there. Between two ports, it waits in a
// namespace of its own. The switch therefore sees one interface vanish and a new one appear, even
// if it gets the end back.
#pragma once

#include "common/posix/descriptor.hpp"
#include "controller/lab/agent/nodes/iproute.hpp"
#include "controller/lab/agent/nodes/nodes.hpp"

namespace railyard {

class LooseEnd {
 public:
  /// Takes the interface with this index out of the node, and makes it like `destination`.
  LooseEnd(RunningNode& from, int interface_index, VethEnd destination);
  /// Puts it into the destination's node, where it is still down.
  void plug_in();

 private:
  VethEnd destination_;
  int index_ = fresh_interface_index();
  Fd waiting_room_;
  std::optional<Netlink> netlink_;
};

}  // namespace railyard
