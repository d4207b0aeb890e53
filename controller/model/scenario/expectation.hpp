// What a case must show to pass.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "common/units.hpp"
#include "controller/model/observation/finding.hpp"

namespace railyard {

inline constexpr std::array<const char*, 4> port_count_names{"ecn_marks", "pause_frames",
                                                             "late_pause_frames", "watchdog_trips"};

struct Expectation {
  std::optional<std::string> workload;  ///< Empty for each workload of the case.
  std::string status = "ok";
  std::optional<double> min_slowdown;
  std::optional<double> max_slowdown;
  /// With either of these, the slowdown's bounds hold for each iteration in the range, from 1.
  std::optional<int> from_iteration;
  std::optional<int> to_iteration;
  std::optional<double> min_efficiency;
  std::optional<double> max_efficiency;
  std::optional<double> min_scaling_efficiency;
  std::optional<double> min_spine_share;
  std::optional<double> max_spine_share;
  std::optional<std::uint64_t> min_drops;
  std::optional<std::uint64_t> max_drops;
  std::optional<std::uint64_t> max_retransmits;
  std::optional<double> min_fairness;
  std::optional<BitRate> min_busbw;
  std::optional<Seconds> max_time;  ///< Of the mean iteration, in fabric time.
  /// On what the ports counted while the workload ran, by the names of `port_count_names`.
  std::map<std::string, std::uint64_t> min_counts;
  std::map<std::string, std::uint64_t> max_counts;
  // The rest are about the case as a whole.
  std::optional<std::uint64_t> max_findings;
  std::optional<FindingKind> finding;     ///< The kind of the first one.
  std::optional<std::string> finding_at;  ///< A port or node that the first one names.
  std::optional<FindingKind> note;        ///< The kind of any one.
};

}  // namespace railyard
