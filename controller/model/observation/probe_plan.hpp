// To diagnose an emulated fabric, Railyard surveys it by sending probe packets between host ports.
// A fabric has far more paths than a survey has time to probe. These functions choose a few paths
// that still test every cable, and plan the bursts that measure each cable's rate.
#pragma once

#include <map>
#include <set>

#include "controller/model/observation/survey.hpp"

namespace railyard {

/// Chooses the paths to probe: one for each pair of host ports, and further paths until every cable
/// is on several of them.
std::vector<Probe> choose_probes(const std::vector<TracedPath>& paths);

/// Returns how many packets to send on each probe's path, so that every port on those paths sends
/// at least the number that `owed` gives for that port.
std::vector<int> spread_packets(const std::vector<Probe>& probes, std::map<Port, int> owed);

/// A cable's rate can be measured only while the cable is full. A LoadPlanner plans rounds in which
/// some hosts send at their full rate, so as to fill the cables that are not yet measured.
class LoadPlanner {
 public:
  /// `rates` holds the planned rate of each sending port. A probe's path is used only if most of
  /// its packets arrived. `probes` must outlive the planner.
  LoadPlanner(const std::vector<Probe>& probes, std::map<Port, BitRate> rates);

  /// Returns the indexes of the probes whose paths to load next, at most one for each sending host
  /// port. The result is empty when nothing is left to try.
  std::vector<std::size_t> next_round();
  /// Records what the ports sent during a round, so that measured cables are not tried again. An
  /// emulation runs slower than the real fabric, so the rates in `loads` and the constructor's
  /// `rates` must either both be slowed down, or both be real.
  void learn(const std::vector<QueueHistory>& loads);

 private:
  [[nodiscard]] bool fits(const Path& path, const Port& target,
                          const std::map<Port, BitRate>& load) const;

  const std::vector<Probe>& probes_;
  std::map<Port, BitRate> rates_;
  /// For each port, the indexes of the usable probes whose paths leave by that port.
  std::map<Port, std::vector<std::size_t>> crossing_;
  std::map<Port, int> tries_left_;
  std::set<Port> slow_;
};

/// Returns the rate at which a port sent while it had a standing queue and was not paused. Returns
/// nothing if that lasted too briefly to give a reliable rate.
std::optional<BitRate> rate_under_load(const QueueHistory& history);
/// Returns true if that rate is surely below the planned one. With an `exact_clock`, as in virtual
/// time, a few percent are enough.
bool is_slow_under_load(const QueueHistory& history, BitRate planned, bool exact_clock);

/// A cable below this share of its planned rate is slow on any clock. The value was chosen, not
/// measured, and leaves room for the error of a short measurement on a busy machine.
inline constexpr double healthy_rate_share = 0.9;
/// The size in bytes of a probe that fills a cable. It is chosen to be large, yet to fit in 1280,
/// which is the least MTU that a fabric file allows.
inline constexpr int load_probe_size = 1200;
/// Timed probes are sent along all paths in rounds, with this pause in lab time after each.
inline constexpr Seconds timed_probe_period{0.1};
/// The most that a timed probe takes up on the wire, which is with IPv6.
inline constexpr Bytes timed_probe_size{128};

}  // namespace railyard
