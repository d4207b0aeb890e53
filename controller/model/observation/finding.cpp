#include "controller/model/observation/finding.hpp"

#include <algorithm>

namespace railyard {

const std::vector<std::string>& finding_kinds() {
  static const std::vector<std::string> kinds{
      "plane_down",  "switch_down", "swap",      "flap",           "misplaced", "down",
      "missing",     "unexpected",  "gid",       "blackhole",      "mtu",       "config",
      "pause_storm", "qos",         "rate",      "corrupt",        "loss",      "ecmp",
      "background",  "delay",       "straggler", "socket_fallback"};
  return kinds;
}

const std::vector<std::string>& note_kinds() {
  static const std::vector<std::string> kinds{"ecmp_collision", "oversubscription", "placement",
                                              "spine_shift",    "window",           "congestion",
                                              "pause_tree",     "unchecked"};
  return kinds;
}

bool names(const Finding& finding, const std::string& place) {
  const auto is_here = [&](const Port& port) {
    return port.node == place || to_string(port) == place;
  };
  return std::ranges::count(finding.nodes, place) > 0 ||
         std::ranges::any_of(finding.ranks,
                             [&](int rank) { return "rank " + std::to_string(rank) == place; }) ||
         std::ranges::any_of(finding.links, [&](const auto& link) {
           return is_here(link.first) || is_here(link.second);
         });
}

}  // namespace railyard
