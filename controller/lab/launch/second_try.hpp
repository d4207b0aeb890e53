// A guest's kernel can, rarely, panic with a corrupt flags register, which points to QEMU.
#pragma once

#include "controller/lab/protocol/client.hpp"

namespace railyard {

/// Work that makes its own guest gets one more try after a panic, which says nothing of the fabric.
template <typename Work>
auto with_second_try(const std::string& title, const Work& work) {
  try {
    return work();
  } catch (const GuestPanic&) {
    show_warning(title + ": the guest's kernel panicked, so this runs again in a new guest");
    return work();
  }
}

}  // namespace railyard
