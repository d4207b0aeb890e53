// The machine that QEMU emulates for a sandbox.
#pragma once

#include "controller/system/process.hpp"

namespace railyard {

/// What drives the guest's clock.
enum class Engine {
  counted_instructions,  ///< Virtual time.
  emulation,             ///< Wall time, as is the next.
  kvm,
};

struct Machine {
  Bytes memory;
  Engine engine = Engine::counted_instructions;
  /// Lets programs inside nodes open RDMA devices, at a cost that grows with nodes times devices.
  bool share_rdma_devices = false;
};

/// Descriptors that QEMU inherits; negative for none.
struct MachineFiles {
  int line = -1;
  int monitor = -1;
  int initramfs = -1;  ///< Without it, the guest waits for a snapshot's state.
  /// A guest that boots writes to this file. One that resumes has a private copy of it.
  int memory = -1;
};

Command qemu_command(const Machine& machine, const MachineFiles& files);

/// Boots the guest's kernel, as /dev/kvm can open and still never run one. Empty if that worked.
std::string why_no_kvm(const std::string& device = "/dev/kvm");

}  // namespace railyard
