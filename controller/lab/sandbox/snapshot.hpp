// A stopped guest, from which any number of others can go on.
#pragma once

#include "controller/lab/sandbox/qemu.hpp"

namespace railyard {

struct Snapshot {
  Machine machine;
  Fd memory;          ///< A file that begins with the guest's memory. Guests share its pages.
  std::string state;  ///< Of the processor and the devices, in QEMU's form.
};

}  // namespace railyard
