// What each way of running a lab needs from this machine.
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

Requirements sandbox_requirements();
/// For any lab on the host.
Requirements host_requirements();
/// For RDMA and shaping on the host. With `load`, missing kernel modules are loaded.
Requirements host_rdma_requirements(bool load);
Requirements containerlab_requirements();
Requirements docker_requirements();
Requirements hardware_requirements();

/// Throws MachineError with each remedy that is needed, and then `alternative`.
void require(const Requirements& requirements, const std::string& what,
             const std::string& alternative = "");

}  // namespace railyard
