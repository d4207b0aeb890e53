// `railyard sweep` and `railyard merge` leave the same files in their output folder: a summary as
// JSON, CSV and HTML, and a full result for each point (each combination of the varied values).
// These functions write those files.
#pragma once

#include "controller/experiment/sweep/sweep.hpp"
#include "controller/system/files.hpp"

namespace railyard {

/// Removes an earlier sweep's files, so that they cannot mix with the new ones. If that sweep was
/// complete, its files are moved to the subfolder sweep.previous instead.
void retire_sweep_files(const fs::path& folder);
/// Writes the result.json of the point at `index`, which must have a result.
void save_sweep_point(const Sweep& sweep, std::size_t index, const fs::path& folder);
/// Writes sweep.json, sweep.csv, runs.csv and report.html.
void save_sweep(const Sweep& sweep, const fs::path& folder);
/// Tells the user which files were written, and where.
void show_sweep_saved(const fs::path& folder);

}  // namespace railyard
