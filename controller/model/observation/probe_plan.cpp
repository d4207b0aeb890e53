#include "controller/model/observation/probe_plan.hpp"

#include <algorithm>

namespace railyard {
namespace {

constexpr int paths_per_cable = 12;
constexpr int tries_per_cable = 3;

}  // namespace

std::vector<Probe> choose_probes(const std::vector<TracedPath>& paths) {
  std::vector<Probe> probes;
  std::set<std::pair<Port, Port>> pairs;
  std::set<std::pair<Port, Port>> senders_across;
  std::map<Port, int> uses;
  for (const auto& [path, labels] : paths) {
    bool adds = pairs.emplace(path.from, path.to).second;
    for (const Port& hop : path.hops) {
      // It takes several hosts to fill an uplink that is faster than their ports.
      adds = (uses[hop] < paths_per_cable && senders_across.emplace(path.from, hop).second) ||
             uses[hop] < 2 || adds;
    }
    if (adds && !path.hops.empty()) {
      probes.push_back({path});
      for (const Port& hop : path.hops) {
        ++uses[hop];
      }
    }
  }
  return probes;
}

std::vector<int> spread_packets(const std::vector<Probe>& probes, std::map<Port, int> owed) {
  constexpr int step = 50;
  constexpr int longest_path = 6;
  std::vector<int> packets(probes.size());
  // Paths that serve the most cables go first.
  for (int least = longest_path; least > 0;) {
    bool added = false;
    for (std::size_t i = 0; i < probes.size(); ++i) {
      const auto& hops = probes[i].path.hops;
      if (std::ranges::count_if(hops, [&](const Port& hop) { return owed[hop] > 0; }) >= least) {
        packets[i] += step;
        added = true;
        for (const Port& hop : hops) {
          owed[hop] -= step;
        }
      }
    }
    least -= added ? 0 : 1;
  }
  return packets;
}

LoadPlanner::LoadPlanner(const std::vector<Probe>& probes, std::map<Port, BitRate> rates)
    : probes_(probes), rates_(std::move(rates)) {
  for (std::size_t i = 0; i < probes.size(); ++i) {
    for (const Port& hop : probes[i].path.hops) {
      if (2 * probes[i].received > probes[i].sent) {
        crossing_[hop].push_back(i);
        tries_left_[hop] = tries_per_cable;
      }
    }
  }
}

bool LoadPlanner::fits(const Path& path, const Port& target,
                       const std::map<Port, BitRate>& load) const {
  const auto at_target = std::ranges::find(path.hops, target);
  return std::none_of(path.hops.begin(), at_target,
                      [&](const Port& hop) { return slow_.contains(hop); }) &&
         std::ranges::all_of(path.hops, [&](const Port& hop) {
           const auto used = load.find(hop);
           // The last cable may overflow: that takes nothing from those before it.
           return used == load.end() ||
                  (hop != path.from && (hop == target || hop == path.hops.back() ||
                                        used->second + rates_.at(path.from) <= rates_.at(hop)));
         });
}

std::vector<std::size_t> LoadPlanner::next_round() {
  std::vector<Port> targets;
  for (const auto& [port, tries] : tries_left_) {
    if (tries > 0) {
      targets.push_back(port);
    }
  }
  // The fastest cables need the most senders, and filling them fills hosts' cables on the way.
  std::ranges::stable_sort(targets, std::greater(), [&](const Port& port) {
    return std::pair(tries_left_[port], rates_.at(port));
  });
  std::vector<std::size_t> round;
  std::map<Port, BitRate> load;
  for (const Port& target : targets) {
    auto trial = load;
    auto senders = round;
    auto candidates = crossing_[target];
    std::ranges::rotate(
        candidates,
        candidates.begin() + tries_left_[target] * std::ssize(candidates) / (tries_per_cable + 1));
    std::ranges::stable_partition(
        candidates, [&](std::size_t i) { return !load.contains(probes_[i].path.hops.back()); });
    const auto is_full = [&] {
      return trial.contains(target) && trial[target] >= rates_.at(target);
    };
    for (const std::size_t candidate : candidates) {
      if (const Path& path = probes_[candidate].path; !is_full() && fits(path, target, trial)) {
        senders.push_back(candidate);
        BitRate rate = rates_.at(path.from);
        for (const Port& hop : path.hops) {
          trial[hop] = trial[hop] + rate;
          rate = std::min(rate, rates_.at(hop));
        }
      }
    }
    if (is_full() || round.empty()) {
      // A cable that cannot be filled even when it has the first choice gets no other try.
      tries_left_[target] = is_full() ? tries_left_[target] - 1 : 0;
      load = std::move(trial);
      round = std::move(senders);
    }
  }
  return round;
}

void LoadPlanner::learn(const std::vector<QueueHistory>& loads) {
  for (const QueueHistory& history : loads) {
    const BitRate healthy = rates_.at(history.port) * healthy_rate_share;
    const auto rate = rate_under_load(history);
    if (rate || history.peak >= healthy) {
      tries_left_[history.port] = 0;
    }
    if (rate && *rate < healthy) {
      slow_.insert(history.port);
    }
  }
}

std::optional<BitRate> rate_under_load(const QueueHistory& history) {
  constexpr Bytes standing_queue{std::uint64_t{3} * load_probe_size};
  constexpr Bytes enough{std::uint64_t{40} * load_probe_size};
  Bytes sent;
  Seconds time{};
  int windows = 0;
  for (const QueueWindow& window : history.windows) {
    if (std::min(window.queued_before, window.queued_after) >= standing_queue &&
        window.held == Seconds{}) {
      sent += window.sent;
      time += window.length;
      ++windows;
    }
  }
  // A very slow port, or one with a shallow buffer, sends little, and shows it for long.
  if (windows < 2 || (sent < enough && windows < 4)) {
    return std::nullopt;
  }
  return BitRate{static_cast<double>(sent.count) * 8 / time.count()};
}

}  // namespace railyard
