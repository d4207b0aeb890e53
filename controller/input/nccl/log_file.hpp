// A job's output may hold tables of the nccl-tests benchmarks, debug lines of the NCCL library,
// both, or the JSON that nccl-tests writes with -J. These functions work out from the content which
// of those a file holds. They read the file only once, so that it may be a pipe.
#pragma once

#include "controller/input/document/json_input.hpp"
#include "controller/input/nccl/line_reader.hpp"
#include "controller/model/logs/nccl_log.hpp"

namespace railyard {

/// Throws InputError for a file that holds nothing of nccl-tests or NCCL.
NcclLog read_nccl_log(const std::filesystem::path& file);

/// Reads only NCCL's debug lines, so that the logged calls can be replayed as a workload. Throws
/// InputError if the log has no call.
NcclLog read_nccl_debug_log(const std::filesystem::path& file);

// read_if_json(), log_from_json() and log_from_lines() are the steps of read_nccl_log(). They serve
// a caller that also accepts other kinds of JSON document.

/// Parses the whole file as JSON if it starts like JSON or is named *.json, unless its start shows
/// it to be a log. Otherwise it returns nothing, and consumes no line.
std::optional<JsonInput> read_if_json(LineReader& lines, const std::string& file);
NcclLog log_from_json(const JsonInput& document, const std::string& file);
NcclLog log_from_lines(LineReader& lines, const std::string& file);

}  // namespace railyard
