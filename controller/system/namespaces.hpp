// Making namespaces, and working inside those of another process.
#pragma once

#include <functional>

#include "controller/system/files.hpp"
#include "controller/system/process.hpp"

namespace railyard {

/// Moves this thread into a process's network namespace for as long as it lives.
class NetworkVisit {
 public:
  explicit NetworkVisit(pid_t pid);
  ~NetworkVisit();

 private:
  Fd home_;
};

/// A path as the process sees it. It must not pass through an absolute symbolic link.
fs::path path_inside(pid_t pid, const fs::path& path);
/// For this thread's network namespace. The name has slashes: "net/ipv4/ip_forward".
bool write_sysctl(const std::string& name, const std::string& value);
std::string read_sysctl(const std::string& name);

/// Namespaces for network, files, processes and host name. All that runs in them ends on
/// destruction, and also when this process is killed.
class Container {
 public:
  /// The root is a private, writable view of `tree`. `prepare` runs inside, before any process.
  Container(const fs::path& tree, const std::string& host_name,
            const std::function<void()>& prepare);

  [[nodiscard]] pid_t pid() const { return first_process_->pid(); }

 private:
  Fd lifeline_;
  std::optional<Process> first_process_;
};

}  // namespace railyard
