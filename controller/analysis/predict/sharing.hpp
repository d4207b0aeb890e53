// Max-min fairness: no flow can go faster without slowing one that is no faster than itself.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/units.hpp"

namespace railyard::predict {

using LinkId = std::uint32_t;

/// The links that each of many flows crosses, in one array.
struct Routes {
  std::vector<LinkId> links;
  std::vector<std::uint32_t> starts{0};
  /// Beside `links`: how much of the link a unit of the flow's rate takes. Empty for 1 everywhere.
  std::vector<double> weights;

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
  [[nodiscard]] std::span<const LinkId> of(std::size_t flow) const {
    return {links.data() + starts[flow], links.data() + starts[flow + 1]};
  }
  /// The links that were added since the last call become a flow.
  void close() { starts.push_back(static_cast<std::uint32_t>(links.size())); }
  /// Keeps the first `flows`.
  void truncate(std::size_t flows) {
    starts.resize(flows + 1);
    links.resize(starts.back());
  }
};

/// No flow gets more than its limit.
std::vector<double> fair_rates(const Routes& routes, const std::vector<double>& limits,
                               const std::vector<double>& capacities);

/// For each link, the seconds that it needs for all the bytes that cross it.
std::vector<double> busy_times(const Routes& routes, const std::vector<double>& bytes,
                               const std::vector<double>& capacities);

/// Until the last of the flows ends, if all start at once and take over what others leave.
Seconds time_to_drain(const Routes& routes, std::vector<double> bytes,
                      const std::vector<double>& capacities);

}  // namespace railyard::predict
