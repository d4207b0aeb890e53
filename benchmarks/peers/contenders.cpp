#include "benchmarks/peers/contenders.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "controller/system/files.hpp"

namespace railyard::peers {
namespace {

constexpr std::size_t error_lines_shown = 12;
constexpr int warm_ups = 1;

/// Returns a trial's time limit. It is tight, because while a stuck program polls, each second in
/// the guest takes several real seconds.
Seconds patience(const Trial& trial) {
  constexpr BitRate hopeless = 100_Mbps;
  return Seconds{10} + (trial.iterations + 2) * (trial.wire_bytes() / hopeless);
}

Bytes sent_by_ports(int ranks) {
  Bytes sent;
  for (int rank = 0; rank < ranks; ++rank) {
    sent.count +=
        std::stoull(read_file(fmt::format("/sys/class/net/p{}/statistics/tx_bytes", rank)));
  }
  return sent;
}

bool become_idle() {
  const sched_param none{};
  return sched_setscheduler(0, SCHED_IDLE, &none) == 0;
}

/// With automatic groups, a session gets an even share of the core whatever its priority.
void group_sessions(bool grouped) {
  std::ofstream("/proc/sys/kernel/sched_autogroup_enabled") << (grouped ? 1 : 0);
}

/// Starts the commands in order, and gives what the last one prints.
std::string run_together(std::vector<Command> commands, const Trial& trial, Priority priority) {
  constexpr std::chrono::milliseconds time_to_listen{300};
  group_sessions(priority == Priority::normal);
  const Bytes sent_before = sent_by_ports(trial.ranks);
  const Fd out = make_memory_file();
  const Fd err = make_memory_file();
  std::vector<Process> processes;
  for (Command& command : commands) {
    command.before_exec = priority == Priority::idle ? become_idle : nullptr;
    const bool last = &command == &commands.back();
    if (last) {
      std::this_thread::sleep_for(time_to_listen);
    }
    processes.emplace_back(command, Stdio{.out = last ? out.get() : -1, .err = err.get()});
  }
  const std::string& program = commands.back().argv.front();
  const Deadline deadline(patience(trial));
  for (Process& process : processes) {
    if (const std::optional<int> status = process.wait(deadline.remaining()); status != 0) {
      process.signal(SIGTERM);  // Lets mpirun end its ranks, which would otherwise poll on.
      process.wait(Seconds{3});
      throw MachineError(
          "{} {}:\n{}", program, status ? "failed" : "did not end",
          last_lines(read_memory_file(out) + read_memory_file(err), error_lines_shown));
    }
  }
  const Bytes sent = sent_by_ports(trial.ranks) - sent_before;
  if (sent.count < trial.wire_bytes().count * trial.iterations) {
    throw MachineError("{} bypassed the ports: they carried only {}", program, sent);
  }
  return read_memory_file(out);
}

/// A number in the line of results, which starts with `first_word`.
double read_number(const std::string& output, const std::string& first_word, std::size_t column) {
  for (const std::string& line : split(output, '\n')) {
    const std::vector<std::string> words = split(line, ' ');
    if (words.size() > column && words.front() == first_word) {
      return std::stod(words[column]);
    }
  }
  throw MachineError("no result in this output:\n" + last_lines(output, error_lines_shown));
}

}  // namespace

Bytes Trial::wire_bytes() const {
  return {static_cast<std::uint64_t>(static_cast<double>(size.count) * ranks *
                                     traffic::bus_factor(collective, ranks))};
}

Command trafficgen_rank(const Trial& trial, int rank, const std::vector<std::string>& flags) {
  Command command{split(
      fmt::format("railyard-trafficgen {0} -b {1} -e {1} -w {2} -n {3} --ranks {4} --rank {5} "
                  "--devices rxe{5} --rendezvous 127.0.0.1:29500",
                  to_string(trial.collective), trial.size.count, warm_ups, trial.iterations,
                  trial.ranks, rank),
      ' ')};
  command.argv.insert(command.argv.end(), flags.begin(), flags.end());
  return command;
}

Seconds time_trafficgen(const Trial& trial) {
  constexpr std::size_t out_of_place_microseconds = 5;
  std::vector<Command> commands;
  for (int rank = trial.ranks - 1; rank >= 0; --rank) {
    commands.push_back(trafficgen_rank(trial, rank, {"-a", "3"}));  // The slowest rank's time.
  }
  return Seconds{1e-6 * read_number(run_together(commands, trial, Priority::normal),
                                    std::to_string(trial.size.count), out_of_place_microseconds)};
}

MpiTiming time_open_mpi(const Trial& trial, const MpiSetting& setting) {
  std::vector<std::string> ranks;
  ranks.reserve(trial.ranks);
  for (int rank = 0; rank < trial.ranks; ++rank) {
    ranks.push_back(fmt::format("-n 1 env UCX_NET_DEVICES=rxe{}:1 benchmark-peers-mpi {} {} {} {}",
                                rank, to_string(trial.collective), trial.size.count, warm_ups,
                                trial.iterations));
  }
  Command command{split("mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none " +
                            join(ranks, " : "),
                        ' '),
                  setting.variables};
  command.env.insert({
      {"OMPI_MCA_plm", "isolated"},
      {"OMPI_MCA_mpi_yield_when_idle", "1"},
      {"OMPI_MCA_btl", "self"},
      {"OMPI_MCA_osc", "^ucx"},
      {"OMPI_MCA_pml", "ucx"},
      // Otherwise Open MPI uses UCX only on NVIDIA's NICs.
      {"OMPI_MCA_pml_ucx_tls", "any"},
      {"OMPI_MCA_pml_ucx_devices", "any"},
      {"UCX_TLS", "rc_verbs,ud_verbs,self"},
      // With this check, UCX never completes a connection over Soft-RoCE.
      {"UCX_UD_VERBS_ETH_DGID_CHECK", "n"},
  });
  const std::string output = run_together({command}, trial, setting.priority);
  return {Seconds{read_number(output, "result", 1)}, Seconds{read_number(output, "result", 2)}};
}

BitRate rate_of_ib_write_bw(const Trial& trial, bool both_ways, Priority priority) {
  // Both ways, it adds the two sides' own rates. With deep queues one side can finish before the
  // other has the core, and the sum is then half as much again as the devices ever carried.
  const std::string flags =
      fmt::format("ib_write_bw -s {} -n {} -m 4096 -x 1 -F --report_gbits --output=bandwidth {}",
                  trial.size.count, trial.iterations, both_ways ? "-b -t 2" : "");
  Trial carried = trial;
  carried.size.count /= both_ways ? 1 : 2;
  const std::string output =
      run_together({{split(flags + " -d rxe0", ' ')}, {split(flags + " -d rxe1 127.0.0.1", ' ')}},
                   carried, priority);
  return 1_Gbps * std::stod(last_lines(trim(output), 1));
}

}  // namespace railyard::peers
