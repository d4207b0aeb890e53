// The kernel of the QEMU guest in which the emulated network runs can panic, on rare occasions. The
// panic message then shows a corrupt flags register, which points to a bug in QEMU. Such a panic
// says nothing about the network under test, so the work is tried again.
#pragma once

#include "controller/lab/protocol/client.hpp"

namespace railyard {

/// Returns what `work` returns. If its guest panics, this shows a warning that starts with `title`,
/// and calls `work` once more. `work` must therefore start its own guest.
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
