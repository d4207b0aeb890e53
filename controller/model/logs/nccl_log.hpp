// One file can hold both the tables of nccl-tests and NCCL's own debug lines, for example when
// nccl-tests runs with NCCL_DEBUG set. This is everything that was read from such a file.
#pragma once

#include "controller/model/logs/debug_log.hpp"
#include "controller/model/logs/tests_run.hpp"

namespace railyard {

struct NcclLog {
  std::vector<TestsRun> runs;
  std::vector<NcclCommunicator> communicators;
  std::vector<NcclCall> calls;
  std::vector<LogWarning> warnings;
};

}  // namespace railyard
