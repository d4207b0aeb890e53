// The files that `run` leaves in its folder. They all describe one run, at every moment.
#pragma once

#include "controller/model/result/result.hpp"
#include "controller/system/files.hpp"

namespace railyard {

/// Whether a result.json or a sweep.json says that it ran to its end.
bool holds_complete_result(const fs::path& file);

/// Removes an earlier run's files, but keeps a complete result.json as result.previous.json,
/// unless that would overwrite the `baseline`.
void retire_result_files(const fs::path& folder, const fs::path& baseline);
/// Replaces each file whole. Called before the lab starts, with no case yet, and after each case,
/// so that a run which is killed leaves files that say so.
void save_result_files(const Result& result, const fs::path& folder);
/// Reads a result.json, or the one in a folder, and writes its reports into the folder `output`.
/// Throws InputError.
void report_stored_result(const fs::path& path, const std::string& output);
/// Saves why the run ended early. Only warns if it cannot, as the first error matters more.
void save_cut_short(Result result, const std::string& error, const fs::path& folder);
/// "result.json, junit.xml in FOLDER"
std::string describe_result_files(const fs::path& folder);

}  // namespace railyard
