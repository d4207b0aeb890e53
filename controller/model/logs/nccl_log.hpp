// An NcclLog is everything that was read from the output of a job that uses NCCL, NVIDIA's library
// of collectives. One file can hold both the tables of the nccl-tests benchmarks and NCCL's own
// debug lines. With NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,COLL, those debug lines describe each
// communicator (INIT) and each call (COLL).
#pragma once

#include "controller/model/logs/tests_run.hpp"

namespace railyard {

/// One rank's handle on a communicator, which is a group of ranks that run collectives together. If
/// a process frees a handle and uses its address again, that is a new NcclCommunicator.
struct NcclCommunicator {
  std::string host;
  std::int64_t pid = 0;
  int device = 0;
  std::string address;  ///< The handle's address in its own process, such as "0x55b6aa64a990".
  /// All ranks of a communicator share this id. It is empty if the log has no INIT lines.
  std::string id;
  std::optional<int> rank;  ///< The rank is known only from INIT lines.
  int ranks = 0;
};

/// One rank's call. The names point to static text, which keeps millions of calls small.
struct NcclCall {
  std::uint64_t line = 0;
  std::uint32_t communicator = 0;  ///< An index into NcclLog::communicators.
  int root = 0;                    ///< The root rank, or for send and recv the peer.
  /// NCCL's sequence number for the call. Calls that the program issued as one NCCL group share a
  /// number. In some jobs that run on a single host, the number is always 0.
  std::uint64_t op_count = 0;
  std::uint64_t count = 0;  ///< The number of elements, as passed to NCCL.
  Bytes size;  ///< The larger of a rank's input and output, which is how nccl-tests counts size.
  /// One of all_reduce, all_gather, reduce_scatter, broadcast, reduce, all_to_all, gather, scatter,
  /// send and recv.
  std::string_view collective;
  /// The name of the elements' type, such as "float" or "bfloat16". words.cpp lists them all.
  std::string_view datatype;
  /// The reduction: sum, prod, max, min, avg or mulsum. It is "none" if nothing is reduced.
  std::string_view op;
};

struct NcclLog {
  std::vector<TestsRun> runs;
  std::vector<NcclCommunicator> communicators;  ///< In order of appearance.
  std::vector<NcclCall> calls;                  ///< In the file's order.
  std::vector<LogWarning> warnings;
};

}  // namespace railyard
