#include "controller/experiment/rank_report.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <map>
#include <numeric>
#include <set>

#include "common/text.hpp"

namespace railyard {
namespace {

using nlohmann::json;

template <typename T>
std::optional<T> optional_at(const json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? std::nullopt : std::optional(found->get<T>());
}

/// A launcher may put its own text before the report, even on the same line.
std::optional<json> find_report(const std::string& output) {
  for (const auto& line : split(output, '\n')) {
    json report = json::parse(line.substr(std::min(line.find('{'), line.size())), nullptr, false);
    if (report.contains("format") && report.contains("status")) {
      return report;
    }
  }
  return std::nullopt;
}

void throw_unless_the_fabric_is_to_blame(const Workload& workload,
                                         const std::vector<Finished>& processes) {
  for (const ExitCode code : {ExitCode::bad_input, ExitCode::machine}) {
    for (const Finished& process : processes) {
      if (process.status == static_cast<int>(code)) {
        throw Error(code,
                    fmt::format("workload \"{}\": {}", workload.name, last_lines(process.err, 6)));
      }
    }
  }
}

/// Lists the first failures, and the host that all of several have in common, if there is one.
std::string describe_errors(const json& errors) {
  constexpr std::size_t most_shown = 4;
  std::vector<std::string> lines;
  std::map<std::string, std::size_t> appearances;
  for (const json& error : errors) {
    lines.push_back(error.at("message"));
    std::set<std::string> hosts;
    for (const char* key : {"name", "peer_name"}) {
      if (const auto name = optional_at<std::string>(error, key)) {
        hosts.insert(name->substr(0, name->find('/')));
      }
    }
    for (const auto& host : hosts) {
      ++appearances[host];
    }
  }
  if (lines.size() > most_shown) {
    lines.resize(most_shown);
    lines.push_back(fmt::format("and {} more", errors.size() - most_shown));
  }
  std::erase_if(appearances, [&](const auto& entry) { return entry.second < errors.size(); });
  if (appearances.size() == 1 && errors.size() > 1) {
    lines.insert(lines.begin(),
                 fmt::format("every failed connection involves {}", appearances.begin()->first));
  }
  return join(lines, "\n");
}

Figures read_figures(const json& report, Bytes size, double dilation) {
  Figures figures;
  for (const double time : report.at("iteration_times_s")) {
    figures.iteration_times.emplace_back(time / dilation);
  }
  const auto& times = figures.iteration_times;
  figures.time =
      std::accumulate(times.begin(), times.end(), Seconds{}) / static_cast<double>(times.size());
  figures.algorithm_bandwidth = {static_cast<double>(size.count) * 8 / figures.time.count()};
  figures.bus_bandwidth = figures.algorithm_bandwidth * report.at("bus_factor").get<double>();
  return figures;
}

}  // namespace

WorkloadResult read_job(const Workload& workload, const std::vector<Finished>& processes,
                        double dilation) {
  throw_unless_the_fabric_is_to_blame(workload, processes);
  const auto found = find_report(processes.at(0).out);
  if (!found) {
    throw MachineError(fmt::format("workload \"{}\" ended with status {} and no report:\n{}",
                                   workload.name, processes[0].status,
                                   last_lines(processes[0].err, 12)));
  }
  const json& report = *found;
  WorkloadResult result{
      .name = workload.name,
      .collective = workload.collective,
      .ranks = report.at("ranks"),
      .size = {optional_at<std::uint64_t>(report, "size_bytes").value_or(workload.size.count)},
      .wrong = optional_at<std::uint64_t>(report, "wrong").value_or(0),
      .retransmits = optional_at<std::uint64_t>(report, "retransmits"),
      .cpu_busy = optional_at<double>(report, "cpu_busy"),
      .transport = optional_at<std::string>(report, "transport").value_or(""),
      .path_mtu = optional_at<int>(report, "path_mtu").value_or(0),
      .timeout = optional_at<int>(report, "timeout").value_or(0),
      .retry_count = optional_at<int>(report, "retry_count").value_or(0),
      .traffic_class = optional_at<int>(report, "traffic_class").value_or(0)};
  for (const json& flow : report.value("flows", json::array())) {
    result.flows.push_back({flow.at("from"),
                            flow.at("to"),
                            flow.at("transport"),
                            optional_at<int>(flow, "plane"),
                            {flow.at("payload_bytes")}});
  }
  if (report.at("status") == "ok") {
    result.figures = read_figures(report, result.size, dilation);
  } else {
    result.error = describe_errors(report.at("errors"));
  }
  return result;
}

}  // namespace railyard
