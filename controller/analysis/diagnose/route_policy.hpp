// FRR shows that a route was not sent or not accepted, but not which line of policy stopped it.
// These functions find the line, by running the route through the router's prefix lists, access
// lists, AS-path lists and route maps as FRR does. A condition that they cannot test, such as a
// match on a community, makes the answer unknown.
#pragma once

#include "controller/analysis/diagnose/router_config.hpp"

namespace railyard {

/// What a policy sees of a route.
struct Announcement {
  std::string prefix;
  std::string as_path;
};

struct Ruling {
  enum class Answer { permit, deny, unknown };

  Answer answer = Answer::permit;
  /// The line that denies the route, or may deny it. If no entry of a list matches, this is the
  /// entry that comes nearest. If the policy is not defined, it is the line that names it.
  const Statement* line = nullptr;
  std::string how;  ///< How the line decides, as a clause such as "no entry permits it".
  Statements sets;  ///< The `set` lines of a route map that apply to the route, or may apply.
  const Statement* applied_by = nullptr;  ///< The line that applies the policy.
  std::string policy;                     ///< Its kind and name, such as "prefix list HOSTS".
};

/// Applies the route map that `applied_by` names after the word `keyword`.
Ruling apply_route_map(const RouterConfig& config, const Statement& applied_by,
                       const Announcement& route, std::string_view keyword = "route-map");

/// Applies each filter and route map that the router has for a neighbour, in the `direction` "in"
/// or "out".
std::vector<Ruling> apply_policies(const RouterConfig& config, const std::string& neighbour,
                                   std::string_view direction, const Announcement& route);

}  // namespace railyard
