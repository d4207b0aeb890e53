#include "controller/analysis/predict/sharing.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <queue>

namespace railyard::predict {
namespace {

/// Recomputing the rates whenever a flow ends would take one pass over all flows for each flow. So
/// a transfer is cut into about this many rounds, and a flow that would end within a round is
/// slowed to last for all of it.
constexpr double rounds = 16;
constexpr double close_enough = 1e-3;
constexpr double rounding_error = 1e-9;

/// Progressive filling: the rates of all flows rise together from zero. A flow stops rising when it
/// reaches its limit, or when one of its links is full. Two heaps give the next such event: one has
/// the flows by their limits, and one the links by the rate at which they will fill.
class Filling {
 public:
  Filling(const Routes& routes, const std::vector<double>& limits, std::vector<double> capacities)
      : routes_(routes),
        limits_(limits),
        spare_(std::move(capacities)),
        demand_(spare_.size()),
        rising_(spare_.size()),
        first_user_(spare_.size() + 1),
        rates_(routes.size()) {
    each_use([&](std::uint32_t /*flow*/, std::uint32_t use) {
      demand_[routes_.links[use]] += weight(use);
      ++rising_[routes_.links[use]];
    });
    std::partial_sum(rising_.begin(), rising_.end(), first_user_.begin() + 1);
    users_.resize(first_user_.back());
    std::vector<std::uint32_t> next = first_user_;
    each_use(
        [&](std::uint32_t flow, std::uint32_t use) { users_[next[routes_.links[use]]++] = flow; });
  }

  std::vector<double> run() && {
    std::vector<Level> flows;
    for (std::uint32_t flow = 0; flow < rates_.size(); ++flow) {
      if (limits_[flow] > 0) {
        flows.emplace_back(limits_[flow], flow);
      }
    }
    Lowest by_limit({}, std::move(flows));
    Lowest by_share;
    for (LinkId link = 0; link < spare_.size(); ++link) {
      if (rising_[link] > 0) {
        by_share.emplace(share(link), link);
      }
    }
    // A link's share only grows, so one that is out of date is put back when it comes up.
    while (!by_share.empty()) {
      const auto [level, link] = by_share.top();
      by_share.pop();
      for (; rising_[link] > 0 && !by_limit.empty() && by_limit.top().first <= level;
           by_limit.pop()) {
        settle(by_limit.top().second, by_limit.top().first);
      }
      if (rising_[link] > 0 && share(link) > level * (1 + rounding_error)) {
        by_share.emplace(share(link), link);
        continue;
      }
      for (auto user = first_user_[link]; rising_[link] > 0; ++user) {
        settle(users_[user], level);
      }
    }
    for (std::uint32_t flow = 0; flow < rates_.size(); ++flow) {
      rates_[flow] = rates_[flow] > 0 ? rates_[flow] : limits_[flow];
    }
    return std::move(rates_);
  }

 private:
  using Level = std::pair<double, std::uint32_t>;
  using Lowest = std::priority_queue<Level, std::vector<Level>, std::greater<>>;

  template <typename Visit>
  void each_use(Visit visit) const {
    for (std::uint32_t flow = 0; flow < routes_.size(); ++flow) {
      for (auto use = routes_.starts[flow]; limits_[flow] > 0 && use < routes_.starts[flow + 1];
           ++use) {
        visit(flow, use);
      }
    }
  }

  [[nodiscard]] double weight(std::uint32_t use) const {
    return routes_.weights.empty() ? 1 : routes_.weights[use];
  }
  [[nodiscard]] double share(LinkId link) const { return spare_[link] / demand_[link]; }

  void settle(std::uint32_t flow, double rate) {
    if (rates_[flow] > 0) {
      return;
    }
    rates_[flow] = rate;
    for (auto use = routes_.starts[flow]; use < routes_.starts[flow + 1]; ++use) {
      const LinkId link = routes_.links[use];
      spare_[link] -= rate * weight(use);
      demand_[link] -= weight(use);
      --rising_[link];
    }
  }

  const Routes& routes_;
  const std::vector<double>& limits_;
  std::vector<double> spare_;   ///< Each link's capacity, less the rates of its settled flows.
  std::vector<double> demand_;  ///< For each link, the summed weights of its rising flows.
  std::vector<std::uint32_t> rising_;      ///< For each link, the number of its rising flows.
  std::vector<std::uint32_t> first_user_;  ///< Where each link's flows start in `users_`.
  std::vector<std::uint32_t> users_;
  std::vector<double> rates_;  ///< 0 while a flow still rises.
};

/// Returns a lower and an upper bound on the seconds that the flows still need. The lower is the
/// busiest link's time. Every flow gets at least an equal share of its fullest link, so the upper
/// is the longest that a link would need if all its flows were as large as its largest.
std::pair<double, double> bounds(const Routes& routes, const std::vector<double>& bytes,
                                 const std::vector<double>& capacities) {
  struct Load {
    double bytes = 0;
    double largest = 0;
    double flows = 0;
  };
  std::vector<Load> loads(capacities.size());
  for (std::size_t flow = 0; flow < routes.size(); ++flow) {
    if (const double size = bytes[flow]; size > 0) {
      for (const LinkId link : routes.of(flow)) {
        Load& load = loads[link];
        load = {load.bytes + size, std::max(load.largest, size), load.flows + 1};
      }
    }
  }
  double least = 0;
  double most = 0;
  for (std::size_t link = 0; link < loads.size(); ++link) {
    least = std::max(least, loads[link].bytes / capacities[link]);
    most = std::max(most, loads[link].largest * loads[link].flows / capacities[link]);
  }
  return {least, most};
}

}  // namespace

std::vector<double> fair_rates(const Routes& routes, const std::vector<double>& limits,
                               const std::vector<double>& capacities) {
  return Filling(routes, limits, capacities).run();
}

std::vector<double> busy_times(const Routes& routes, const std::vector<double>& bytes,
                               const std::vector<double>& capacities) {
  std::vector<double> times(capacities.size());
  for (std::size_t flow = 0; flow < routes.size(); ++flow) {
    for (const LinkId link : routes.of(flow)) {
      times[link] += bytes[flow];
    }
  }
  std::ranges::transform(times, capacities, times.begin(), std::divides{});
  return times;
}

Seconds time_to_drain(const Routes& routes, std::vector<double> bytes,
                      const std::vector<double>& capacities) {
  std::vector<double> limits;
  for (double elapsed = 0, round = 0;;) {
    const auto [least, most] = bounds(routes, bytes, capacities);
    if (least <= round || most <= least * (1 + close_enough)) {
      return Seconds{elapsed + least};
    }
    round = round > 0 ? round : least / rounds;
    limits.resize(bytes.size());
    std::ranges::transform(bytes, limits.begin(), [&](double left) { return left / round; });
    const std::vector<double> rates = fair_rates(routes, limits, capacities);
    double span = std::numeric_limits<double>::infinity();
    for (std::size_t flow = 0; flow < bytes.size(); ++flow) {
      span = bytes[flow] > 0 ? std::min(span, bytes[flow] / rates[flow]) : span;
    }
    for (std::size_t flow = 0; flow < bytes.size(); ++flow) {
      const double left = bytes[flow] - rates[flow] * span;
      bytes[flow] = left > bytes[flow] * rounding_error ? left : 0;
    }
    elapsed += span;
  }
}

}  // namespace railyard::predict
