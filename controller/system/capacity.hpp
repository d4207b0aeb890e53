// Railyard must know how many cores and how much memory it may use, to decide how much to run at
// once. Inside a container the machine's totals are too high, so each function here also respects
// the limits of the process's cgroup.
#pragma once

#include "common/units.hpp"

namespace railyard {

int usable_cores();
Bytes installed_memory();
/// Returns the kernel's estimate of the memory that is free for use, at most installed_memory().
Bytes available_memory();

}  // namespace railyard
