// In a user's own topology no plan says which routes there should be. But if two hosts cannot reach
// each other, their packets end at some router, and the route that it lacks was lost somewhere
// between that router and the destination. This finds where.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "controller/analysis/diagnose/routers.hpp"

namespace railyard {

class DeadEndSearch {
 public:
  /// `avoided` has the ports that are broken or have no session, so no route is expected of them.
  DeadEndSearch(const Routers& routers, const std::set<Port>& avoided);

  /// Follows the routes from one host port towards another. If they end at a router, it searches
  /// from there along the shortest paths for the nearest routers that do have a route, and returns
  /// the ports that face those. The routes inside a VRF were not read, and a bridge has none, so
  /// the search gives up at either.
  [[nodiscard]] std::vector<Port> gaps_between(const Port& from, const Port& to) const;

 private:
  [[nodiscard]] bool is_routed(const Port& port) const;
  [[nodiscard]] const KernelRoute* route_at(const std::string& node, const Port& to) const;
  /// Returns the router that has no route to `to`, or at which packets for it begin to loop.
  [[nodiscard]] std::optional<std::string> dead_end(const Port& from, const Port& to) const;
  /// Returns each switch's distance in cables from a host port.
  [[nodiscard]] std::map<std::string, int> distances_from(const Port& destination) const;

  const Routers& routers_;
  const DiagnosisContext& context_;
  const std::set<Port>& avoided_;
  std::map<std::string, std::vector<Port>> ports_;
};

}  // namespace railyard
