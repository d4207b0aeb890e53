#include "controller/experiment/trafficgen_arguments.hpp"

#include <fmt/core.h>

#include "common/text.hpp"

namespace railyard {
namespace {

using Words = std::vector<std::string>;

template <typename Value>
void add(Words& words, const char* flag, const Value& value) {
  words.insert(words.end(), {flag, fmt::format("{}", value)});
}

template <typename Value>
void add(Words& words, const char* flag, const std::optional<Value>& value) {
  if (value) {
    add(words, flag, *value);
  }
}

}  // namespace

Words workload_arguments(const Workload& workload, std::uint64_t seed) {
  Words words{workload.collective, "--report", "-"};
  add(words, "-b", workload.size.count);
  add(words, "-e", workload.size.count);
  add(words, "-n", workload.iterations);
  add(words, "--qps", workload.qps);
  add(words, "--seed", seed);
  add(words, "--retry-count", workload.retry_count);
  add(words, "--timeout", workload.timeout);
  add(words, "--traffic-class", workload.traffic_class);
  add(words, "--gid-index", workload.gid_index);
  return words;
}

Job lab_job(const LabInfo& lab, const Workload& workload, const Timeouts& timeouts,
            std::uint64_t seed) {
  Workload settled = workload;
  settled.timeout = timeouts.exponent;
  settled.traffic_class = workload.traffic_class.value_or(0);  // Not whatever NCCL_IB_TC says.
  const auto ranks = place_ranks(lab.fabric, workload);
  Job job{.deadline = timeouts.iteration};
  for (const Rank& rank : ranks) {
    Words devices;
    for (const std::size_t port : rank.ports) {
      devices.push_back(lab.ports.at(port).device);
    }
    Words words = workload_arguments(settled, seed);
    add(words, "-w", 0);
    add(words, "--rank", job.ranks.size());
    add(words, "--ranks", ranks.size());
    add(words, "--name", rank_name(lab.fabric, rank));
    add(words, "--devices", join(devices, ","));
    add(words, "--deadline", fmt::format("{:.0f}s", timeouts.without_progress.count()));
    job.ranks.push_back(std::move(words));
  }
  return job;
}

}  // namespace railyard
