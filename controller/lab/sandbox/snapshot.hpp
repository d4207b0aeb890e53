// Booting the QEMU guest and waiting for its emulated network to converge is slow. A snapshot is
// that guest, stopped once it is ready. Any number of guests can resume from one snapshot, each
// starting from the same state.
#pragma once

#include "controller/lab/sandbox/qemu.hpp"

namespace railyard {

struct Snapshot {
  Machine machine;
  Fd memory;  ///< A file that begins with the guest's memory. Resumed guests share its pages.
  std::string state;  ///< The processor and the devices, in QEMU's migration format.
};

}  // namespace railyard
