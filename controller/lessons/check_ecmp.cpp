// The check of lab 5. The student must drain two spines, and then find a number of queue pairs with
// which ECMP makes good use of the other two.
#include <fmt/core.h>

#include <algorithm>

#include "controller/lessons/checks.hpp"

namespace railyard {
namespace {

/// Returns the total rate of the uplinks that the leaf's kernel uses for the prefix.
BitRate capacity_towards(GradedLab& lab, const std::string& leaf, const std::string& prefix) {
  return lab.fabric().cables.back().rate * lab.routes(leaf)[prefix];
}

}  // namespace

void check_ecmp(GradedLab& lab) {
  constexpr int most_qps = 16;
  constexpr int seeds = 3;
  constexpr double least_efficiency = 0.4;
  const Fabric& fabric = lab.fabric();
  const Value* qps = lab.answer("qps");
  const int count = qps == nullptr ? 0 : qps->as_int(1, most_qps);

  const Bytes crossed = lab.sent("leaf-", "spine-");
  lab.step("the spines have been used", crossed >= 4_MiB, to_string(crossed) + " went up to them",
           "follow the steps: `placement=scattered` sends a ring across them");
  const BitRate there = capacity_towards(lab, "leaf-a1", fabric.host_ports.back().subnet);
  const BitRate back = capacity_towards(lab, "leaf-a2", fabric.host_ports.front().subnet);
  lab.step(
      "two spines in use", there == 800_Gbps && back == 800_Gbps,
      fmt::format("routes have {} from leaf-a1, and {} from leaf-a2", there, back),
      "each leaf must have two next hops to the other's hosts: let two spines announce nothing");
  lab.expect_health(
      "a drain leaves every session up: `railyard heal`, and filter what the two "
      "spines announce");
  if (!lab.passed()) {
    return;
  }
  lab.compare_answer("a host's share", "share_gbps", there / 1_Gbps / 4,
                     "four hosts share the uplinks that are left");
  if (count == 0) {
    lab.ask_for_answer("enough queue pairs", "qps");
    return;
  }
  double worst = 1;
  for (int seed = 1; seed <= seeds && worst >= least_efficiency; ++seed) {
    const WorkloadResult ring =
        lab.measure({"collective=all_reduce", "size=512KiB", "placement=scattered",
                     fmt::format("qps={}", count), fmt::format("seed={}", seed)});
    worst = std::min(worst, ring.figures ? *ring.figures->efficiency : 0);
  }
  lab.step("enough queue pairs", worst >= least_efficiency,
           fmt::format("with qps={}, {} {:.1f}% of the wire limit", count,
                       worst >= least_efficiency ? "the worst seed gives" : "one seed gives only",
                       worst * 100),
           "seeds 1, 2 and 3 must each reach 40%: more flows spread more evenly");
}

}  // namespace railyard
