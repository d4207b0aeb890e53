// What rank 0 holds while a job waits at its gate, as the kernel counts it.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "benchmarks/peers/contenders.hpp"
#include "benchmarks/peers/sections.hpp"
#include "common/errors.hpp"
#include "common/text.hpp"
#include "controller/report/text/columns.hpp"
#include "controller/system/files.hpp"

namespace railyard::peers {
namespace {

using traffic::Collective;

constexpr Seconds rank_patience{60};

struct Footprint {
  std::int64_t connections = 0;
  // In KiB.
  std::int64_t registered = 0;
  std::int64_t queues = 0;
  std::int64_t anonymous = 0;
};

std::int64_t status_field(pid_t pid, const std::string& name) {
  const std::string status = read_file(fmt::format("/proc/{}/status", pid));
  return static_cast<std::int64_t>(size_labelled(name, status).value().count / 1024);
}

/// Soft-RoCE's send, receive and completion queues are mappings of its device file.
std::int64_t queue_kibibytes(pid_t pid) {
  std::uint64_t bytes = 0;
  for (const std::string& line : split(read_file(fmt::format("/proc/{}/maps", pid)), '\n')) {
    if (line.find("/dev/infiniband/") != std::string::npos) {
      bytes += std::stoull(line.substr(line.find('-') + 1), nullptr, 16) -
               std::stoull(line, nullptr, 16);
    }
  }
  return static_cast<std::int64_t>(bytes / 1024);
}

std::int64_t queue_pairs_of_rank_0() {
  return std::ranges::count_if(
      split(run_checked({{"rdma", "resource", "show", "qp", "link", "rxe0/1"}}), '\n'),
      [](const std::string& line) { return line.find("type RC") != std::string::npos; });
}

Footprint weigh(const Trial& trial, const std::string& algorithm) {
  Pipe gate = make_pipe();
  const Pipe output = make_pipe();
  std::vector<Process> ranks;
  ranks.reserve(trial.ranks);
  for (int rank = 0; rank < trial.ranks; ++rank) {
    ranks.emplace_back(
        trafficgen_rank(trial, rank, {"--algorithm", algorithm, "--report", "-", "--gate"}),
        Stdio{gate.read.get(), output.write.get(), STDERR_FILENO});
  }
  if (!wait_readable(output.read.get(), rank_patience) ||
      !read_some(output.read.get()).value_or("").starts_with("iteration")) {
    throw MachineError("railyard-trafficgen did not reach its first iteration");
  }
  const pid_t pid = ranks.front().pid();
  const Footprint footprint{queue_pairs_of_rank_0(), status_field(pid, "VmPin:"),
                            queue_kibibytes(pid), status_field(pid, "RssAnon:")};
  write_all(gate.write.get(), "\n");
  for (Process& rank : ranks) {
    if (rank.wait(rank_patience) != 0) {
      throw MachineError("railyard-trafficgen failed");
    }
  }
  return footprint;
}

}  // namespace

void show_memory() {
  std::vector<Row> rows{{"collective", "ranks", "connections", "buffers", "staging and credits",
                         "verbs queues", "a connection", "heap and stack"}};
  const auto add = [&](Collective collective, const std::string& algorithm, int ranks, Bytes size) {
    const Footprint held = weigh({collective, ranks, size, 1}, algorithm);
    const auto buffers = static_cast<std::int64_t>(2 * size.count / 1024);
    const std::int64_t extra = held.registered - buffers;
    rows.push_back({to_string(collective) + (traffic::reduces(collective) ? ", " + algorithm : ""),
                    std::to_string(ranks), std::to_string(held.connections),
                    std::to_string(buffers), std::to_string(extra), std::to_string(held.queues),
                    std::to_string((extra + held.queues) / held.connections),
                    std::to_string(held.anonymous - held.registered)});
  };
  add(Collective::all_to_all, "ring", 2, 1_MiB);
  add(Collective::all_to_all, "ring", 8, 1_MiB);
  add(Collective::all_to_all, "ring", 8, 4_MiB);
  add(Collective::all_reduce, "ring", 8, 1_MiB);
  add(Collective::all_reduce, "tree", 8, 1_MiB);
  fmt::print("Memory of rank 0, in KiB\n{}\n", align_columns(rows, "<>>>>>>>"));
}

}  // namespace railyard::peers
