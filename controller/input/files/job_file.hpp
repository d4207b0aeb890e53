// A job is a workload that imitates one step of training or inference. This reads a job file, which
// gives a model's shape and how it is spread over GPUs.
#pragma once

#include <filesystem>

#include "controller/input/document/document.hpp"
#include "controller/model/scenario/job.hpp"

namespace railyard {

/// Says what the job is read for. A `workload` really runs in an emulation, which cannot carry a
/// full-size job, so its file must give a `scale` by which to divide sizes and times. A `plan` is
/// only calculated, so it needs no `scale`. The calculation covers just one GPU of each pipeline
/// stage, so a plan may also have more micro-batches.
enum class JobUse { workload, plan };

JobSpec read_job_file(const std::filesystem::path& file, JobUse use = JobUse::workload);

}  // namespace railyard
