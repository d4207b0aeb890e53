// One file can hold both the tables of nccl-tests and NCCL's own debug lines, for example when
// nccl-tests runs with NCCL_DEBUG set. This is everything that was read from such a file.
// NCCL prints its communicators and calls with NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,COLL.
#pragma once

#include "controller/model/logs/tests_run.hpp"

namespace railyard {

/// One rank's handle on a communicator. An address that is freed and used again makes a new one.
struct NcclCommunicator {
  std::string host;
  std::int64_t pid = 0;
  int device = 0;
  std::string address;      ///< "0x55b6aa64a990", which means something only in its process.
  std::string id;           ///< The same for all ranks of a communicator; empty without INIT lines.
  std::optional<int> rank;  ///< Known only from INIT lines.
  int ranks = 0;
};

/// One rank's call. The names point to static text, which keeps millions of calls small.
struct NcclCall {
  std::uint64_t line = 0;
  std::uint32_t communicator = 0;  ///< An index into NcclLog::communicators.
  int root = 0;                    ///< The peer of send and recv.
  std::uint64_t op_count = 0;      ///< Shared by grouped calls; always 0 in some one-host jobs.
  std::uint64_t count = 0;         ///< Elements, as passed to NCCL.
  Bytes size;  ///< As nccl-tests counts it: the larger of a rank's input and output.
  /// all_reduce, all_gather, reduce_scatter, broadcast, reduce, all_to_all, gather, scatter, send
  /// or recv.
  std::string_view collective;
  /// int8, uint8, int32, uint32, int64, uint64, half, float, double, bfloat16, f8e4m3 or f8e5m2.
  std::string_view datatype;
  /// sum, prod, max, min, avg or mulsum; none where nothing is reduced.
  std::string_view op;
};

struct NcclLog {
  std::vector<TestsRun> runs;
  std::vector<NcclCommunicator> communicators;  ///< In order of appearance.
  std::vector<NcclCall> calls;                  ///< In the file's order.
  std::vector<LogWarning> warnings;
};

}  // namespace railyard
