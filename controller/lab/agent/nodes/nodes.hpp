// The running nodes, as every part of a lab sees them.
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

using Nodes = std::map<std::string, RunningNode>;

}  // namespace railyard
