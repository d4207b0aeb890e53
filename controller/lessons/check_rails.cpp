// The check of lab 4. The student must cut the rails off from each other, and work out what each
// NIC sends when PXN still carries an all-to-all across them.
#include <fmt/core.h>

#include <algorithm>

#include "controller/lessons/checks.hpp"

namespace railyard {

void check_rails(GradedLab& lab) {
  const Bytes crossed = lab.sent("leaf-", "spine-");
  lab.step("the spine has been used", crossed >= 1_MiB, to_string(crossed) + " went up to it",
           "see first what it is for: with the spine up, run `railyard bench all_to_all size=1MiB "
           "pxn=false`");
  const auto streams = std::ranges::count(lab.status().faults, FaultKind::background, &Fault::kind);
  lab.step("storage traffic", streams == 0, streams == 0 ? "none" : lab.faults_text(),
           "end it with `railyard heal`");
  int joined = 0;
  for (const Node& node : lab.fabric().nodes) {
    if (node.role == Role::leaf) {
      const auto routes = lab.routes(node.name);
      joined += std::ranges::any_of(lab.fabric().host_ports, [&](const HostPort& host) {
        return routes.contains(host.subnet) &&
               find_cable(lab.fabric().cables, host.port)->b.node != node.name;
      });
    }
  }
  lab.step("the rails are apart", joined == 0,
           fmt::format("{} leaves have a route to another rail", joined),
           "one switch joins the rails: see `railyard inject switch_down node=NAME`");
  if (!lab.passed()) {
    return;
  }
  const WorkloadResult exchange = lab.measure({"collective=all_to_all", "size=1MiB"});
  if (!lab.step("all-to-all still runs", exchange.figures.has_value(),
                exchange.figures ? "all 8 GPUs finished" : "it failed",
                "every rail must still join its own two hosts: heal, and take away less")) {
    return;
  }
  Bytes payload;
  for (const Flow& flow : exchange.flows) {
    payload += flow.plane ? flow.payload : Bytes{};
  }
  lab.compare_answer(
      "what a NIC sends", "nic_kib", static_cast<double>(payload.count) / 1024 / exchange.ranks,
      "a GPU has an eighth of 1 MiB for each GPU; which pieces leave the host, and by whose NIC?");
}

}  // namespace railyard
