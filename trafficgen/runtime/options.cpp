#include "trafficgen/runtime/options.hpp"

#include <fmt/core.h>

#include <array>

#include "common/errors.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"
#include "trafficgen/schedule/program_json.hpp"

namespace railyard::traffic {
namespace {

constexpr int most_ranks = 65536;

/// The variables that a launcher sets.
struct Launcher {
  const char* rank;
  const char* ranks;
  const char* local_ranks;
  std::array<const char*, 3> job;
};

/// mpirun comes first, because inside a Slurm job its ranks see Slurm's variables too.
constexpr std::array<Launcher, 5> launchers{{
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"}},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", {"PMI_JOBID", "PMI_KVSNAME", "SLURM_JOB_ID"}},
    {"RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE", {"TORCHELASTIC_RUN_ID", "SLURM_JOB_ID", ""}},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "", {"SLURM_JOB_ID", "SLURM_STEP_ID", ""}},
    {"SLURM_PROCID", "SLURM_NTASKS", "", {"SLURM_JOB_ID", "SLURM_STEP_ID", ""}},
}};

const Launcher* find_launcher(const Environment& environment) {
  for (const Launcher& launcher : launchers) {
    if (environment.contains(launcher.rank) && environment.contains(launcher.ranks)) {
      return &launcher;
    }
  }
  return nullptr;
}

std::string job_token(const Environment& environment, const Launcher* launcher) {
  std::string token = variable(environment, "RAILYARD_TOKEN");
  if (token.empty() && launcher != nullptr) {
    for (const char* name : launcher->job) {
      token += variable(environment, name) + "/";
    }
  }
  return token;
}

std::string default_rendezvous(const Environment& environment, const Launcher* launcher,
                               const Identity& identity) {
  if (std::string given = variable(environment, "RAILYARD_RENDEZVOUS"); !given.empty()) {
    return given;
  }
  if (const std::string host = variable(environment, "MASTER_ADDR"); !host.empty()) {
    const std::string port = variable(environment, "MASTER_PORT");
    return fmt::format("{}:{}", host, port.empty() ? "29500" : port);
  }
  if (launcher != nullptr &&
      (variable(environment, launcher->local_ranks) == std::to_string(identity.ranks) ||
       variable(environment, "SLURM_STEP_NUM_NODES") == "1")) {
    // The whole job is on this machine. The token keeps it off other jobs' ports.
    return fmt::format("127.0.0.1:{}", 20000 + stable_hash(identity.token) % 9000);
  }
  throw InputError(
      "the ranks need a place to meet: give --rendezvous HOST:PORT, where HOST runs rank 0, or set "
      "RAILYARD_RENDEZVOUS or MASTER_ADDR");
}

}  // namespace

std::string variable(const Environment& environment, std::string_view name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

int parse_integer(std::string_view text, std::string_view what, int least, int most) {
  std::string_view digits = trim(text);
  const bool hexadecimal = digits.starts_with("0x");
  digits.remove_prefix(hexadecimal ? 2 : 0);
  const auto value = to_number<int>(digits, hexadecimal ? 16 : 10);
  if (!value || *value < least || *value > most) {
    throw InputError("{}: \"{}\" is not a whole number from {} to {}", what, text, least, most);
  }
  return *value;
}

Identity find_identity(std::optional<int> rank, std::optional<int> ranks, std::string rendezvous,
                       const Environment& environment) {
  const Launcher* launcher = find_launcher(environment);
  if (launcher == nullptr && (!ranks || (!rank && *ranks > 1))) {
    throw InputError(
        "which rank is this? Give --rank and --ranks, or start it with mpirun or srun");
  }
  const auto from_launcher = [&](const char* name, int least) {
    return parse_integer(variable(environment, name), name, least, most_ranks);
  };
  Identity identity{.token = job_token(environment, launcher),
                    .interface_filter = variable(environment, "NCCL_SOCKET_IFNAME")};
  identity.ranks = ranks ? *ranks : from_launcher(launcher->ranks, 1);
  identity.rank = rank || launcher == nullptr ? rank.value_or(0) : from_launcher(launcher->rank, 0);
  if (identity.rank >= identity.ranks) {
    throw InputError("there is no rank {} among {}: ranks count from 0", identity.rank,
                     identity.ranks);
  }
  if (rendezvous.empty()) {
    if (identity.ranks == 1) {
      return identity;
    }
    rendezvous = default_rendezvous(environment, launcher, identity);
  }
  const std::size_t colon = rendezvous.rfind(':');
  if (colon == std::string::npos || colon == 0) {
    throw InputError("rendezvous \"{}\" is not HOST:PORT", rendezvous);
  }
  const bool bracketed = rendezvous.front() == '[' && rendezvous[colon - 1] == ']';
  identity.host = bracketed ? rendezvous.substr(1, colon - 2) : rendezvous.substr(0, colon);
  identity.port = parse_integer(rendezvous.substr(colon + 1), "the rendezvous port", 1, 65535);
  return identity;
}

std::string shared_settings(const Options& options) {
  std::string text;
  const auto add = [&](std::string_view name, const auto& value) {
    text += fmt::format("{}={}\n", name, value);
  };
  const auto names = [](const auto& values) {
    return values.size() == 1 ? to_string(values.front()) : "all";
  };
  const Call& call = options.call;
  const Benchmark& benchmark = options.benchmark;
  add("version", RAILYARD_VERSION);
  add("--ranks", options.identity.ranks);
  if (const std::optional<TransferPlan>& plan = options.transfer) {
    for (const Method method : plan->methods) {
      add("--by", to_string(method));
    }
    add("--provoke", to_string(plan->provocation));
  }
  add("collective", options.program ? "program" : to_string(call.collective));
  add("--program", options.program ? stable_hash(program_to_json(*options.program)) : 0);
  add("--report", options.report.empty() ? "absent" : "given");
  add("-b", benchmark.min_bytes.count);
  add("-e", benchmark.max_bytes.count);
  add("-i", benchmark.step_bytes.count);
  add("-f", benchmark.step_factor);
  add("-d", names(benchmark.types));
  add("-o", names(benchmark.ops));
  add("-r", benchmark.roots.size() == 1 ? std::to_string(call.root) : "all");
  add("-n", benchmark.iterations);
  add("-w", benchmark.warmup_iterations);
  add("-m", benchmark.aggregated_iterations);
  add("-N", benchmark.cycles);
  add("-c", benchmark.checks);
  add("-z", benchmark.blocking);
  add("-I", benchmark.per_iteration);
  add("--algorithm", to_string(call.algorithm));
  add("--channels", call.channels);
  add("--pxn", call.pxn);
  add("--skew", call.skew);
  add("--seed", call.seed);
  add("--deadline", to_string(options.deadline));
  add("--transport", options.use_tcp ? "tcp" : "verbs");
  add("planes", std::max<std::size_t>(1, options.use_tcp ? options.tcp.ports.size()
                                                         : options.devices.devices.size()));
  add("--qps", options.verbs.qps);
  add("--failover", options.verbs.failover != Failover::off);
  return text;
}

}  // namespace railyard::traffic
