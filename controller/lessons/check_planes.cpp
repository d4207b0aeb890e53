// The check of lab 3. The student must swap two cables so that the planes are joined, while every
// BGP session stays up and every ping is answered.
#include <fmt/core.h>

#include <algorithm>

#include "controller/lessons/checks.hpp"

namespace railyard {

void check_planes(GradedLab& lab) {
  const Bytes in_a = lab.sent("h", "leaf-a");
  const Bytes in_b = lab.sent("h", "leaf-b");
  lab.step("both planes have carried a job", std::min(in_a, in_b) >= 1_MiB,
           fmt::format("{} in plane a, {} in plane b", in_a, in_b),
           "follow the steps: `railyard bench all_reduce size=1MiB` uses both");
  lab.expect_only_fault("one miswire", FaultKind::swap, "links=PORT,PORT");
  lab.expect_health(
      "this miswire is loud: a host's address is tied to its leaf's port, so move "
      "cables whose ends have no address of their own");
  if (!lab.passed()) {
    return;
  }
  const auto leaked = std::ranges::count_if(
      lab.routes("leaf-a1"), [](const auto& route) { return route.first.starts_with("10.2."); });
  if (lab.step("the planes are joined", leaked > 0,
               leaked > 0 ? "leaf-a1 has routes into plane b" : "leaf-a1 has no route into plane b",
               "swap a cable of plane a with one of plane b")) {
    lab.compare_answer("the size of the leak", "leaked", static_cast<double>(leaked),
                       "count the prefixes under 10.2.0.0/16 in `ip route` on leaf-a1");
  }
}

}  // namespace railyard
