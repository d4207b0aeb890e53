#include "controller/lab/launch/requirements.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/lists.hpp"
#include "controller/lab/sandbox/images.hpp"
#include "controller/lab/sandbox/packages.hpp"
#include "controller/lab/sandbox/sandbox.hpp"
#include "controller/system/process.hpp"

namespace railyard {
namespace {

Requirement program(const std::string& name, const std::string& package) {
  return {name, find_program(name).has_value(),
          fmt::format("run `sudo apt-get install {}`", package)};
}

Requirement debian() {
  return {"Debian's packages", find_program("apt-get") && find_program("dpkg-deb"),
          "use Debian 12 or later, Ubuntu 24.04 or later, or Railyard's container"};
}

Requirement kernel_module(const std::string& name, bool load) {
  const auto modprobe = find_program("modprobe");
  const bool present = fs::exists("/sys/module/" + name) ||
                       (modprobe && run({{*modprobe, load ? "-q" : "-qn", name}}).status == 0);
  return {"kernel module " + name, present,
          "boot a kernel that has it, such as Debian's linux-image-amd64"};
}

bool is_writable_or_can_be_made(fs::path folder) {
  std::error_code ignored;
  while (!fs::exists(folder, ignored) && folder.has_relative_path()) {
    folder = folder.parent_path();
  }
  return fs::is_directory(folder, ignored) && access(folder.c_str(), W_OK) == 0;
}

Requirement tried(const std::string& name, void (*trial)()) {
  try {
    trial();
    return {name, true};
  } catch (const std::runtime_error& error) {
    return {name, false, error.what()};
  }
}

void boot_empty_guest() {
  Sandbox sandbox(build_guest_image({}, {256_MiB}));
  ask<Exited>(sandbox, ExecRequest{.argv = {"true"}});
}

void check_download() {
  constexpr Bytes room_needed = 1_GiB;
  fs::create_directories(cache_folder());
  if (fs::space(cache_folder()).available < room_needed.count) {
    throw MachineError("free {} on the disk of {}, or set XDG_CACHE_HOME", room_needed,
                       cache_folder().string());
  }
  check_mirror();
}

}  // namespace

Requirements sandbox_requirements() {
  utsname system{};
  uname(&system);
  Requirements needs{
      {"an x86-64 machine", std::string(system.machine) == "x86_64",
       "use one, or Railyard's container: the guest runs this machine's own programs"},
      program("qemu-system-x86_64", "qemu-system-x86")};
  if (!guest_is_built()) {
    append(needs, {debian(),
                   program("depmod", "kmod"),
                   program("xz", "xz-utils"),
                   {"a writable cache at " + cache_folder().string(),
                    is_writable_or_can_be_made(cache_folder()),
                    "set XDG_CACHE_HOME to a writable folder"}});
  }
  return needs;
}

Requirements download_requirements() {
  static const Requirement checked =
      tried("the means to download Debian's packages", check_download);
  return {checked};
}

Requirements tried_sandbox_requirements() {
  Requirements needs = sandbox_requirements();
  if (std::ranges::all_of(needs, &Requirement::met)) {
    append(needs, guest_is_built() ? Requirements{tried("a guest that starts", boot_empty_guest)}
                                   : download_requirements());
  }
  return needs;
}

Requirements host_requirements() {
  return {{"root", geteuid() == 0, "run it with sudo"}, program("ip", "iproute2")};
}

Requirements host_rdma_requirements(bool load) {
  // A kernel that has these two also has the common qdiscs and classifiers.
  return {program("rdma", "iproute2"), kernel_module("rdma_rxe", load),
          kernel_module("sch_netem", load)};
}

Requirements containerlab_requirements() {
  return {{"containerlab, or Go to build it", find_containerlab() || find_program("go"),
           "put containerlab on PATH (see containerlab.dev/install), or install Go 1.26 or later"}};
}

Requirements docker_requirements() {
  constexpr Seconds patience{30};
  return {{"a running Docker daemon",
           find_program("docker") && run({{"docker", "version"}}, "", patience).status == 0,
           "run `sudo apt-get install docker.io` and start it, or use --launcher netns"}};
}

Requirements hardware_requirements() {
  std::error_code absent;
  const bool has_device =
      fs::directory_iterator("/sys/class/infiniband", absent) != fs::directory_iterator();
  return {{"an RDMA device", has_device,
           "load your NIC's driver (mlx5_ib for ConnectX); with --launch, only the ranks' machines "
           "need one"}};
}

void require(const Requirements& requirements, const std::string& what,
             const std::string& alternative) {
  std::string missing;
  for (const Requirement& requirement : requirements) {
    if (!requirement.met) {
      missing += fmt::format("\n  {}: {}", requirement.name, requirement.remedy);
    }
  }
  if (!missing.empty()) {
    throw MachineError("{} needs what this machine lacks:{}{}", what, missing,
                       alternative.empty() ? "" : "\n" + alternative);
  }
}

}  // namespace railyard
