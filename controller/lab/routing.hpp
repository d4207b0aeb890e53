// Watches the control plane: daemons, BGP sessions, and the routes that reach the kernel.
#pragma once

#include <set>

#include "controller/faults/wiring.hpp"
#include "controller/lab/nodes.hpp"
#include "controller/observation/survey.hpp"

namespace railyard {

/// A line for each port and route: MAC addresses, carriers and the order of next hops included.
using NetworkState = std::set<std::string>;

class Routing {
 public:
  /// Waits for FRR to run on every node that has it. Throws FabricError if a daemon does not.
  Routing(const Fabric& fabric, Nodes& nodes);

  /// Waits for every planned session and route, and gives the hosts' ports with their addresses.
  /// Throws FabricError, naming the node and the session or route at fault.
  std::vector<HostPort> converge(std::vector<std::string>& warnings);
  /// After a change: waits for sessions on live cables, within reason, and for routes to rest.
  void settle(const Wiring& wiring);
  /// Waits for this state to return. Gives the differences that remain at the deadline.
  std::vector<std::string> await(const NetworkState& wanted, const Wiring& wiring);

  NetworkState state();
  /// Sessions only.
  Health health();
  /// Fills in the sessions and the silent routers.
  void survey(Survey& survey);

  /// Called whenever routes have come to rest after a change.
  std::function<void()> on_settled = [] {};

 private:
  void await_daemons();
  std::vector<BgpSession> sessions();
  bool cabled_sessions_are_up(const Wiring& wiring);
  /// Polls until `ready` has held, and the state has not changed, for the quiet period.
  bool rest(Seconds timeout, const std::function<bool()>& ready);
  std::vector<std::string> missing_sessions();
  std::vector<std::string> missing_routes();
  std::vector<std::string> find_addresses(std::vector<HostPort>& ports);
  void warn_of_port_blind_ecmp(std::vector<std::string>& warnings);

  const Fabric& fabric_;
  Nodes& nodes_;
  std::map<std::string, std::vector<std::string>> daemons_;
  Seconds quiet_period_;
};

}  // namespace railyard
