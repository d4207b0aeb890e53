// A job's output may hold tables of nccl-tests, NCCL's debug lines, both, or the JSON of
// `nccl-tests -J`. These functions tell which from the content, and read the file only once, so
// that it may be a pipe.
#pragma once

#include "controller/input/document/json_input.hpp"
#include "controller/input/nccl/line_reader.hpp"
#include "controller/model/logs/nccl_log.hpp"

namespace railyard {

/// Throws InputError for a file that holds nothing of nccl-tests or NCCL.
NcclLog read_nccl_log(const std::filesystem::path& file);

/// Reads only NCCL's debug lines, for a replay. Throws InputError if they hold no call.
NcclLog read_nccl_debug_log(const std::filesystem::path& file);

// The steps of read_nccl_log(), for a caller that also takes other JSON documents.

/// Reads the whole file if it starts like JSON or is named *.json. Otherwise it consumes no line.
std::optional<JsonInput> read_if_json(LineReader& lines, const std::string& file);
NcclLog log_from_json(const JsonInput& document, const std::string& file);
NcclLog log_from_lines(LineReader& lines, const std::string& file);

}  // namespace railyard
