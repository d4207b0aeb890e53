#include "common/posix/network_visit.hpp"

#include <fcntl.h>
#include <sched.h>

#include <exception>

namespace railyard {

Fd own_network_namespace() {
  return Fd(check(open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC),
                  "open this thread's network namespace"));
}

std::string network_namespace_of(pid_t pid) { return "/proc/" + std::to_string(pid) + "/ns/net"; }

NetworkVisit::NetworkVisit() : home_(own_network_namespace()) {
  check(unshare(CLONE_NEWNET), "make a network namespace");
}

NetworkVisit::NetworkVisit(pid_t pid) : NetworkVisit(network_namespace_of(pid)) {}

NetworkVisit::NetworkVisit(const std::string& path) {
  if (!path.empty()) {
    const std::string action = "enter the network namespace " + path;
    home_ = own_network_namespace();
    const Fd target(check(open(path.c_str(), O_RDONLY | O_CLOEXEC), action));
    check(setns(target.get(), CLONE_NEWNET), action);
  }
}

NetworkVisit::~NetworkVisit() {
  if (home_ && setns(home_.get(), CLONE_NEWNET) < 0) {
    std::terminate();  // Whatever came next would use the wrong network.
  }
}

}  // namespace railyard
