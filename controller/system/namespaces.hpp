// Railyard emulates each host and switch of a network as a set of Linux namespaces. This header
// creates such a set, and lets the calling thread work inside the namespaces of another process.
#pragma once

#include <functional>

#include "common/posix/network_visit.hpp"
#include "controller/system/files.hpp"
#include "controller/system/process.hpp"

namespace railyard {

/// Returns the path by which we can reach the file that process `pid` sees at `path`. That path
/// must not pass through an absolute symbolic link, which would lead back to our own root.
fs::path path_inside(pid_t pid, const fs::path& path);
/// Sets a sysctl in this thread's network namespace, and returns false if that fails. The name is
/// written with slashes, as in "net/ipv4/ip_forward".
bool write_sysctl(const std::string& name, const std::string& value);
std::string read_sysctl(const std::string& name);

/// Owns a new set of network, mount, PID and host-name namespaces. Every process in them is killed
/// when the Container is destroyed, or when the process that owns it dies.
class Container {
 public:
  /// The container's root is a writable overlay on the folder `tree`, which itself stays unchanged.
  /// `prepare` is called inside the new namespaces before their first process starts.
  Container(const fs::path& tree, const std::string& host_name,
            const std::function<void()>& prepare);

  [[nodiscard]] pid_t pid() const { return first_process_->pid(); }

 private:
  /// The write end of a pipe that the first process reads. Closing it ends the container.
  Fd lifeline_;
  std::optional<Process> first_process_;
};

}  // namespace railyard
