// Watches the control plane: BGP sessions, and the routes that reach the kernel.
#pragma once

#include <set>

#include "controller/lab/agent/nodes/daemons.hpp"
#include "controller/model/faults/wiring.hpp"
#include "controller/model/observation/survey.hpp"

namespace railyard {

/// A line for each port and route: MAC addresses, carriers and the order of next hops included.
using NetworkState = std::set<std::string>;

class Routing {
 public:
  Routing(const Fabric& fabric, Nodes& nodes, const Daemons& daemons);

  /// Polls until `ready` has held, and the state has not changed, for a quiet period.
  bool rest(Seconds timeout, const std::function<bool()>& ready);
  /// The time that routes may take to rest.
  [[nodiscard]] Seconds longest_wait() const;
  /// After a change: waits for sessions on live cables, within reason, and for routes to rest.
  void settle(const Wiring& wiring);
  /// Waits for this state to return. Gives the differences that remain at the deadline.
  std::vector<std::string> await(const NetworkState& wanted, const Wiring& wiring);

  [[nodiscard]] const Daemons& daemons() const { return daemons_; }
  NetworkState state();
  /// Sessions only.
  Health health();
  /// Fills in the sessions and the silent routers.
  void survey(Survey& survey);

  /// Called whenever routes have come to rest after a change.
  std::function<void()> on_settled = [] {};

 private:
  std::vector<BgpSession> sessions();
  bool cabled_sessions_are_up(const Wiring& wiring);

  const Fabric& fabric_;
  Nodes& nodes_;
  const Daemons& daemons_;
  Seconds quiet_period_;
};

}  // namespace railyard
