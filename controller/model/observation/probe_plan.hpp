// A fabric has far more paths than a survey has time to probe. These functions choose a few paths
// that still test every cable, and plan the bursts that measure each cable's rate.
#pragma once

#include <map>
#include <set>

#include "controller/model/observation/survey.hpp"

namespace railyard {

/// One path for each pair of ports, and more until every cable is on several.
std::vector<Probe> choose_probes(const std::vector<TracedPath>& paths);

/// How many packets each probe must send, for each port to send the number that it is `owed`.
std::vector<int> spread_packets(const std::vector<Probe>& probes, std::map<Port, int> owed);

/// Plans rounds in which hosts send at their full rate, so as to fill the cables not yet measured.
class LoadPlanner {
 public:
  /// `rates` are the planned ones, by sending port. Probes that never arrived are not used.
  LoadPlanner(const std::vector<Probe>& probes, std::map<Port, BitRate> rates);

  /// Indexes of probes, at most one for each host port. Empty when nothing is left to try.
  std::vector<std::size_t> next_round();
  /// `loads` are the round's, with rates in the same time as the planned ones.
  void learn(const std::vector<QueueHistory>& loads);

 private:
  [[nodiscard]] bool fits(const Path& path, const Port& target,
                          const std::map<Port, BitRate>& load) const;

  const std::vector<Probe>& probes_;
  std::map<Port, BitRate> rates_;
  std::map<Port, std::vector<std::size_t>> crossing_;
  std::map<Port, int> tries_left_;
  std::set<Port> slow_;
};

/// The rate of a port over the windows that began and ended with a queue, if there were enough.
std::optional<BitRate> rate_under_load(const QueueHistory& history);

/// A cable below this share of its planned rate is slow. It is chosen to leave room for the error
/// of a short measurement; not measured. `scripts/bench diagnosis` tests slow cables at up to 0.8
/// of their rate.
inline constexpr double healthy_rate_share = 0.9;
/// The size in bytes of a probe that fills a cable. It is chosen to be large, yet to fit in 1280,
/// which is the least MTU that a fabric file allows.
inline constexpr int load_probe_size = 1200;

}  // namespace railyard
