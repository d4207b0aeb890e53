// Works out how flows share the links that they cross, and so how long a transfer takes. The rule
// is max-min fairness: no flow could go faster without slowing another that is no faster than
// itself. A flow is a steady stream here, with no packets or queues.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/units.hpp"

namespace railyard::predict {

using LinkId = std::uint32_t;

/// The links that each flow crosses. There can be millions of flows, so all share one array.
struct Routes {
  std::vector<LinkId> links;
  /// Flow n has the `links` from starts[n] up to starts[n + 1].
  std::vector<std::uint32_t> starts{0};
  /// For each entry of `links`, how much of the link's capacity one unit of the flow's rate takes.
  /// If it is empty, every weight is 1.
  std::vector<double> weights;

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
  [[nodiscard]] std::span<const LinkId> of(std::size_t flow) const {
    return {links.data() + starts[flow], links.data() + starts[flow + 1]};
  }
  /// Ends the current flow, whose route is the links that were appended to `links` since the last
  /// call of close().
  void close() { starts.push_back(static_cast<std::uint32_t>(links.size())); }
  /// Removes all but the first `flows` flows.
  void truncate(std::size_t flows) {
    starts.resize(flows + 1);
    links.resize(starts.back());
  }
};

/// Returns each flow's max-min fair rate. `limits` has the highest rate of each flow, and
/// `capacities` that of each link.
std::vector<double> fair_rates(const Routes& routes, const std::vector<double>& limits,
                               const std::vector<double>& capacities);

/// Returns the seconds that each link needs for all the bytes that cross it. `bytes` has the size
/// of each flow, and `capacities` the rate of each link in bytes per second.
std::vector<double> busy_times(const Routes& routes, const std::vector<double>& bytes,
                               const std::vector<double>& capacities);

/// Returns the time until the last flow ends, if all start at once and the capacity that a finished
/// flow leaves goes to the others. It takes the same units as `busy_times`.
Seconds time_to_drain(const Routes& routes, std::vector<double> bytes,
                      const std::vector<double>& capacities);

}  // namespace railyard::predict
