// Reads a job file: a model's shape, and how it is spread over GPUs.
#pragma once

#include <filesystem>

#include "controller/input/document/document.hpp"
#include "controller/model/scenario/job.hpp"

namespace railyard {

/// A `plan` is at full size and follows one rank of each stage, so it needs no `scale`, and holds
/// longer steps.
enum class JobUse { workload, plan };

JobSpec read_job_file(const std::filesystem::path& file, JobUse use = JobUse::workload);

}  // namespace railyard
