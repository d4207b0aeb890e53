// `railyard run` leaves four files in its output folder: result.json, and the reports made from it
// (report.html, junit.xml and summary.md). A CI system may read them after a run was killed, so the
// folder must never mix one run's files with another's. A run therefore removes the old files
// first, and rewrites its own as it goes.
#pragma once

#include "controller/model/result/result.hpp"
#include "controller/system/files.hpp"

namespace railyard {

/// Returns true if the file says that its run reached the end. The file is a result.json, or the
/// sweep.json that `railyard sweep` writes.
bool holds_complete_result(const fs::path& file);

/// Removes an earlier run's files. A complete result.json is normally kept, by renaming it to
/// result.previous.json. `baseline` is the file that the user gave to `run --baseline`, to compare
/// this run with. If the user gave this folder's result.previous.json, that file must not be
/// overwritten, so result.json is removed instead of renamed.
void retire_result_files(const fs::path& folder, const fs::path& baseline);
/// Writes result.json and the three reports, replacing each file atomically. A run calls this
/// before its first case (one run of the workloads under one set of faults) and after each case, so
/// that the files of a killed run say how far it got.
void save_result_files(const Result& result, const fs::path& folder);
/// Makes the three reports again from a saved result, for `railyard report`. `path` is a
/// result.json, or a folder that holds one. The reports go into the folder `output`, or into the
/// default output folder if `output` is empty. Throws InputError if the file is not a valid result.
void report_stored_result(const fs::path& path, const std::string& output);
/// Saves the result as incomplete, with the `error` that ended the run. If saving fails too, this
/// only warns, because the first error matters more.
void save_cut_short(Result result, const std::string& error, const fs::path& folder);
/// Returns "result.json, report.html, junit.xml, summary.md in FOLDER", for a message.
std::string describe_result_files(const fs::path& folder);

}  // namespace railyard
