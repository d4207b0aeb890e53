// What `railyard import` prints: a log as a table for a terminal, or as JSON for scripts.
#pragma once

#include <functional>

#include "controller/model/logs/nccl_log.hpp"

namespace railyard {

/// Every row of each run, and the calls summed by kind and size.
std::string log_table(const NcclLog& log);
/// Hands the document over in pieces, as that of a large log would not fit in memory.
void write_log_json(const NcclLog& log, const std::function<void(std::string_view)>& write);

}  // namespace railyard
