// NCCL's debug log lists every collective that a real job called. This turns such a log into a
// program of operations for each rank, so that the same traffic can be replayed on an emulated
// fabric. The log has no times, so the calls run back to back.
#pragma once

#include "controller/model/logs/nccl_log.hpp"
#include "trafficgen/schedule/program.hpp"

namespace railyard {

struct Replay {
  traffic::Program program;
  std::vector<std::string> warnings;
};

/// Builds the replay, with sizes divided by `scale`. Throws InputError if the log is too long, or
/// does not show which ranks talk to each other. The caller adds the file's name to the message.
Replay replay_of(const NcclLog& log, double scale);

}  // namespace railyard
