// The calls of an NCCL debug log, as a program. A log has no times, so they run back to back.
#pragma once

#include "controller/model/logs/nccl_log.hpp"
#include "trafficgen/schedule/program.hpp"

namespace railyard {

struct Replay {
  traffic::Program program;
  std::vector<std::string> warnings;
};

/// Throws InputError where the log does not say who talks to whom; the caller adds the file.
Replay replay_of(const NcclLog& log, double scale);

}  // namespace railyard
