// The workloads that a file describes: jobs, and replays of NCCL debug logs.
#include <fmt/core.h>

#include "common/errors.hpp"
#include "common/lists.hpp"
#include "controller/input/files/job_file.hpp"
#include "controller/input/files/key_reader.hpp"
#include "controller/input/nccl/log_file.hpp"
#include "controller/model/scenario/replay.hpp"
#include "controller/model/scenario/workload_keys.hpp"

namespace railyard {
namespace {

Script read_job(const std::filesystem::path& file, std::optional<double> scale) {
  JobSpec job = read_job_file(file);
  job.scale = scale.value_or(job.scale);
  return {"job", job.scale, lay_out(job)};
}

Script read_replay(const std::filesystem::path& file, double scale, Names& warnings) {
  const NcclLog log = read_nccl_debug_log(file);
  for (const LogWarning& warning : log.warnings) {
    warnings.push_back(describe(warning, file));
  }
  try {
    Replay replay = replay_of(log, scale);
    append(warnings, replay.warnings);
    return {"replay", scale, std::move(replay.program)};
  } catch (const InputError& error) {
    fail_at({file}, error.what());
  }
}

}  // namespace

void read_script(const Table& table, const RunTarget& target, Workload& workload) {
  const bool is_job = table.find("job") != nullptr;
  const char* key = is_job ? "job" : "replay";
  const std::string reason =
      fmt::format("does not go with \"{}\", whose file says what to run; remove one of them", key);
  table.forbid(workload_keys_of(KeyScope::collective), reason);
  table.forbid(is_job ? Names{"replay"} : Names{}, reason);
  const auto file = read_path(table.at(key), target.folder);
  const Value* given = table.find("scale");
  const auto scale =
      given != nullptr
          ? std::optional(read_like<double>(*given, key_named(workload_keys(), "scale")))
          : std::nullopt;
  workload.name = file.stem();
  workload.script = std::make_shared<Script>(
      is_job ? read_job(file, scale) : read_replay(file, scale.value_or(1), workload.warnings));
}

}  // namespace railyard
