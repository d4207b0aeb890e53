// `railyard import` reads the output of nccl-tests, or a debug log in which NCCL lists its calls.
// These functions format what it read, as tables for a terminal or as JSON for scripts.
#pragma once

#include <functional>

#include "controller/model/logs/nccl_log.hpp"

namespace railyard {

/// Returns a table for each run of nccl-tests, and one that counts NCCL's calls by kind and size.
std::string log_table(const NcclLog& log);
/// Passes the JSON to `write` in pieces, because the JSON of a large log might not fit in memory.
void write_log_json(const NcclLog& log, const std::function<void(std::string_view)>& write);

}  // namespace railyard
