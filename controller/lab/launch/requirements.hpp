// Each way of running Railyard needs certain programs, privileges or kernel modules. These
// functions check for them, so that a command can name everything that is missing before it starts,
// each with its remedy. `railyard doctor` prints the same checks.
#pragma once

#include <string>
#include <vector>

namespace railyard {

struct Requirement {
  std::string name;
  bool met = false;
  std::string remedy;
};

using Requirements = std::vector<Requirement>;

/// Checks what is needed to run the emulated network in a QEMU guest, which is the default.
Requirements sandbox_requirements();
/// Checks that there is room for Debian's packages, and asks a mirror for them, once in a process.
Requirements download_requirements();
/// Checks `sandbox_requirements`, and then boots the guest. If that is not built yet, it asks the
/// mirror for Debian's packages instead. Either takes some seconds.
Requirements tried_sandbox_requirements();
/// Checks what is needed to run the emulated network directly on this machine, as `railyard run
/// --on host` does.
Requirements host_requirements();
/// Checks what `--on host` also needs for RDMA and rate limits. With `load`, it loads the kernel
/// modules instead of only looking for them.
Requirements host_rdma_requirements(bool load);
Requirements containerlab_requirements();
Requirements docker_requirements();
/// Checks what is needed to run on real RDMA NICs (`railyard run --on hardware`).
Requirements hardware_requirements();

/// Throws MachineError if a requirement is not met. The message says that `what` needs it, gives
/// each remedy, and ends with `alternative`.
void require(const Requirements& requirements, const std::string& what,
             const std::string& alternative = "");

}  // namespace railyard
