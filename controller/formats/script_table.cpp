// The workloads that a file describes: jobs, and replays of NCCL debug logs.
#include "controller/formats/job_file.hpp"
#include "controller/formats/scenario_tables.hpp"

namespace railyard {

void read_script(const Table& table, const RunTarget& target, Workload& workload) {
  table.forbid({"replay"}, "is not supported by this version; remove it");
  table.forbid({"collective", "size", "type", "op", "root", "algorithm", "skew"},
               "does not go with a job, whose file says what to run; remove one");
  const auto file = read_path(table.at("job"), target.folder);
  workload.name = file.stem();
  JobSpec job = read_job_file(file);
  if (const Value* scale = table.find("scale")) {
    job.scale = read_scale(*scale);
  }
  workload.script = std::make_shared<Script>(Script{"job", job.scale, lay_out(job)});
}

}  // namespace railyard
