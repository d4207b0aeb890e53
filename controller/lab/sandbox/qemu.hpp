// By default the emulated network runs in a QEMU guest, called the sandbox, so that it needs no
// root and brings its own kernel. This file builds QEMU's command line. The guest has one CPU, no
// disk and no network card.
#pragma once

#include "controller/lab/sandbox/kernel.hpp"
#include "controller/system/process.hpp"

namespace railyard {

/// How QEMU runs the guest, which also decides what drives the guest's clock.
enum class Engine {
  counted_instructions,  ///< Emulated; an instruction takes 1 ns, and idle time is skipped.
  emulation,             ///< Emulated, on the wall clock.
  kvm,                   ///< Run by KVM, on the wall clock.
};

struct Machine {
  Bytes memory;
  Engine engine = Engine::counted_instructions;
  /// Shows every RDMA device in every network namespace, which RDMA CM needs. The memory that this
  /// takes grows with the number of network namespaces times the number of devices.
  bool share_rdma_devices = false;
  Kernel kernel = Kernel::backports;
};

/// The descriptors that QEMU inherits. A negative one is left out.
struct MachineFiles {
  int line = -1;     ///< The socket behind the serial line that carries requests to the guest.
  int monitor = -1;  ///< The socket for QEMU's control protocol, QMP.
  /// If this is left out and `memory` is given, QEMU does not boot, and waits to be given a saved
  /// guest's state (a snapshot).
  int initramfs = -1;
  /// The file that backs the guest's memory. A guest that boots writes to it, and one that resumes
  /// from a snapshot maps it copy-on-write.
  int memory = -1;
  bool keeps_memory = false;  ///< Makes a guest that resumes write to `memory`, to be saved again.
};

Command qemu_command(const Machine& machine, const MachineFiles& files);

/// Returns why KVM cannot be used, or "" if it can. It boots the guest's kernel as a test, because
/// on some machines /dev/kvm opens but cannot run a guest.
std::string why_no_kvm(const std::string& device = "/dev/kvm");

}  // namespace railyard
