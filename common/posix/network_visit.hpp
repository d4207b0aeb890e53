// Sockets and RDMA devices belong to a network namespace. To open one that belongs to an emulated
// host, a thread enters that host's namespace for a moment. What it has opened there keeps working
// after it has left.
#pragma once

#include <sys/types.h>

#include <string>

#include "common/posix/descriptor.hpp"

namespace railyard {

/// Moves this thread into a network namespace, and moves it back on destruction.
class NetworkVisit {
 public:
  /// Makes a new, empty namespace. It lasts for as long as something that was opened in it.
  NetworkVisit();
  /// Enters the namespace of a process.
  explicit NetworkVisit(pid_t pid);
  /// Enters the namespace that a file such as /run/netns/NAME stands for, or stays if `path` is "".
  explicit NetworkVisit(const std::string& path);
  ~NetworkVisit();

 private:
  Fd home_;
};

/// Opens the file that stands for this thread's network namespace.
Fd own_network_namespace();
/// Returns the path of the file that stands for a process's network namespace.
std::string network_namespace_of(pid_t pid);

}  // namespace railyard
