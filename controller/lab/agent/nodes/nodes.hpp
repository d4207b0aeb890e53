// A node is a host or switch of the emulated network, and has a network namespace of its own. Code
// reaches into a running node through a process inside it, or through a netlink socket that was
// opened there.
#pragma once

#include <map>
#include <string>

#include "controller/system/netlink.hpp"

namespace railyard {

struct RunningNode {
  explicit RunningNode(pid_t process) : pid(process), netlink(process) {}

  pid_t pid;
  Netlink netlink;
};

/// All nodes, by name.
using Nodes = std::map<std::string, RunningNode>;

}  // namespace railyard
