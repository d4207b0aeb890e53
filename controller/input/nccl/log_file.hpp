// Any output of nccl-tests or NCCL, whose kind is told from its content in one pass.
#pragma once

#include "controller/input/document/json_input.hpp"
#include "controller/input/nccl/line_reader.hpp"
#include "controller/model/logs/nccl_log.hpp"

namespace railyard {

/// Throws InputError for a file that holds nothing of nccl-tests or NCCL.
NcclLog read_nccl_log(const std::filesystem::path& file);

// The steps of read_nccl_log(), for a caller that also takes other JSON documents.

/// Nothing, and no line is consumed, unless the file starts or is named as JSON is.
std::optional<JsonInput> read_if_json(LineReader& lines, const std::string& file);
NcclLog log_from_json(const JsonInput& document, const std::string& file);
NcclLog log_from_lines(LineReader& lines, const std::string& file);

}  // namespace railyard
