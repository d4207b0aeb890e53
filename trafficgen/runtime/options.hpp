// Everything that the command line and the environment say.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "trafficgen/schedule/collective.hpp"
#include "trafficgen/schedule/program.hpp"
#include "trafficgen/schedule/transfer.hpp"
#include "trafficgen/transport/data_socket.hpp"
#include "trafficgen/transport/verbs_transport.hpp"

namespace railyard::traffic {

using Environment = std::map<std::string, std::string, std::less<>>;

/// Who this rank is, and where it meets the others.
struct Identity {
  int rank = 0;
  int ranks = 1;
  std::string host;
  std::uint16_t port = 0;
  std::string token;
  std::string interface_filter;  ///< NCCL_SOCKET_IFNAME.
};

/// nccl-tests' flags.
struct Benchmark {
  enum class Average { rank_0, mean, least, most };

  std::vector<Bytes> sizes;
  Bytes min_bytes = 32_MiB;
  Bytes max_bytes = 32_MiB;
  Bytes step_bytes = 1_MiB;
  int step_factor = 1;
  std::vector<DataType> types;
  std::vector<ReduceOp> ops;
  std::vector<int> roots;
  int iterations = 20;
  int warmup_iterations = 1;
  int aggregated_iterations = 1;
  int cycles = 1;  ///< 0 for ever.
  int checks = 1;
  int blocking = 0;
  Average average = Average::mean;
  bool per_iteration = false;
  int per_iteration_skip = 0;
  bool timestamps = false;
  std::string json_file;
};

struct Options {
  std::vector<std::string> arguments;
  Environment nccl_variables;
  Identity identity;
  std::string name;
  Seconds deadline{120};

  Call call;  ///< With the first size, type, operation and root.
  Benchmark benchmark;
  std::optional<Program> program;
  std::optional<TransferPlan> transfer;
  std::string report;  ///< A path or "-"; empty for nccl-tests' table.
  bool gate = false;

  std::string domain;
  std::optional<int> rail;
  std::optional<BitRate> scale_up_rate;

  bool use_tcp = false;  ///< For a transfer: none of its methods needs an RDMA device.
  TcpSettings tcp;
  DeviceRequest devices;
  VerbsSettings verbs;
  std::optional<int> retry_count;  ///< If not given, the device decides.
};

/// Throws InputError. Returns nothing if it has printed the help or the version.
std::optional<Options> parse_command_line(const std::vector<std::string>& arguments,
                                          const Environment& environment);

/// Takes what the flags leave open from the environment of mpirun, srun, a PMI launcher or
/// torchrun.
Identity find_identity(std::optional<int> rank, std::optional<int> ranks, std::string rendezvous,
                       const Environment& environment);

/// Empty if it is not set.
std::string variable(const Environment& environment, std::string_view name);
/// Throws InputError, naming `what`, unless the text is a whole number within the bounds.
int parse_integer(std::string_view text, std::string_view what, int least, int most);

/// The settings that all ranks of a job must share, as `name=value` lines.
std::string shared_settings(const Options& options);

}  // namespace railyard::traffic
