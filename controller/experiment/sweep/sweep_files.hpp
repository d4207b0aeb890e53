// What `sweep` and `merge` leave in their output folder.
#pragma once

#include "controller/experiment/sweep/sweep.hpp"
#include "controller/system/files.hpp"

namespace railyard {

/// Clears an earlier sweep away, so that the two never mix. A complete one moves to sweep.previous.
void retire_sweep_files(const fs::path& folder);
void save_sweep_point(const Sweep& sweep, std::size_t index, const fs::path& folder);
void save_sweep(const Sweep& sweep, const fs::path& folder);
void show_sweep_saved(const fs::path& folder);

}  // namespace railyard
