#include "controller/analysis/diagnose/diagnosis.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "controller/analysis/diagnose/checkup.hpp"
#include "controller/model/fabric/clos.hpp"
#include "controller/model/observation/probe_plan.hpp"
#include "tests/unit/analysis/diagnose/healthy_survey.hpp"

namespace railyard {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const Port nic{"h3", "r0a"};
const Port uplink{"leaf-a1", "swp5"};

class Diagnose : public testing::Test {
 protected:
  void use(const ClosSpec& spec) {
    fabric = generate_clos(spec);
    survey = healthy_survey(fabric);
  }

  std::vector<std::string> found() {
    std::vector<std::string> lines;
    for (const Finding& finding : diagnose({fabric, survey, stages}).findings) {
      lines.push_back(to_string(finding.kind) + ": " + finding.summary);
    }
    return lines;
  }

  template <typename Touches>
  void set_carriers(Touches touches, int changes) {
    for (PortState& state : survey.ports) {
      const Cable& cable = *find_cable(fabric.cables, state.port);
      if (touches(cable.a) || touches(cable.b)) {
        state = {state.port, false, state.mtu, changes};
      }
    }
  }

  /// Three windows of a second, in which the port sends that share of 400G and its queue stays
  /// long.
  [[nodiscard]] QueueHistory backlog(const Port& port, double share) const {
    const Bytes sent{static_cast<std::uint64_t>(share * 400e9 / fabric.dilation / 8)};
    return {port, {}, std::vector(3, QueueWindow{{}, Seconds{1}, {}, sent, 4_MiB, 4_MiB})};
  }

  Fabric fabric = generate_clos({.name = "f", .hosts = 8});
  Survey survey = healthy_survey(fabric);
  std::vector<StageEvidence> stages;
};

TEST_F(Diagnose, FindsNothingInHealthyFabrics) {
  EXPECT_THAT(found(), IsEmpty());
  use({.name = "f", .hosts = 8, .hosts_per_leaf = 2, .rails = 2, .tiers = 3});
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Diagnose, GroupsDeadCablesBySwitchAndByPlane) {
  set_carriers([](const Port& port) { return port == nic; }, 0);
  set_carriers([](const Port& port) { return port.node == "spine-b2"; }, 0);
  EXPECT_THAT(found(),
              ElementsAre("switch_down: spine-b2 is down", "down: h3:r0a to leaf-a1:swp3 is down"));
  set_carriers([](const Port& port) { return port.node.starts_with("leaf-b"); }, 0);
  set_carriers([](const Port& port) { return port == nic; }, 7);
  EXPECT_THAT(found(), ElementsAre("plane_down: plane b is down", HasSubstr("flap: h3:r0a")));
}

TEST_F(Diagnose, ASlowPortIsOneThatHasAQueueAndIsNotHeldBack) {
  survey.loads = {backlog(nic, 0.95), backlog({"leaf-a1", "swp3"}, 0.25)};
  EXPECT_THAT(
      found(),
      ElementsAre("rate: leaf-a1:swp3 to h3:r0a (one way) carries a quarter of its planned rate"));
  for (QueueWindow& window : survey.loads[1].windows) {
    window.held = Seconds{0.5};
  }
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Diagnose, AQueueThatWasFlushedOrRanOutDoesNotMakeAPortSlow) {
  stages = {{.queues = {backlog(nic, 0.5)}}};
  EXPECT_THAT(found(), ElementsAre(HasSubstr("for a time carried half")));
  stages[0].queues[0].windows[0].queued_after = {};
  stages[0].queues[0].windows[1].queued_before = 4_KiB;
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Diagnose, NamesBothCablesWhereProbesCannotSeparateThem) {
  const auto delay_uplink = [&] {
    for (Probe& probe : survey.probes) {
      *probe.delay += Seconds{0.064} * std::ranges::count(probe.path.hops, uplink);
    }
  };
  delay_uplink();
  EXPECT_THAT(found(), ElementsAre(testing::AllOf(HasSubstr("leaf-a1:swp5 to spine-a1:swp1"),
                                                  HasSubstr(" or leaf-a2:swp5"))));
  use({.name = "f", .hosts = 12});
  delay_uplink();
  EXPECT_THAT(found(),
              ElementsAre(HasSubstr("delay: leaf-a1:swp5 to spine-a1:swp1 (one way) adds")));
}

TEST_F(Diagnose, FindsDropsThatNoCounterShows) {
  for (Probe& probe : survey.probes) {
    probe.received *= probe.path.from == nic ? 0 : 1;
  }
  EXPECT_THAT(found(), ElementsAre(HasSubstr("blackhole: h3:r0a to leaf-a1:swp3 (one way)")));
}

TEST_F(Diagnose, BlamesAMissingRouteWhereItGoesMissing) {
  std::erase_if(survey.routes, [](const Forwarding& row) {
    return row.destination == nic && row.node != "leaf-a1";
  });
  EXPECT_THAT(found(), ElementsAre("config: leaf-a1 does not announce its routes to h3:r0a"));
}

TEST_F(Diagnose, BlamesTheEndThatShutASessionDown) {
  std::ranges::find(survey.sessions, uplink, &BgpSession::end)->state = "Active";
  std::ranges::find(survey.sessions, Port{"spine-a1", "swp1"}, &BgpSession::end)->state =
      "Idle (Admin)";
  EXPECT_THAT(found(), ElementsAre("config: spine-a1's BGP session on swp1 is down"));
}

TEST_F(Diagnose, TellsEqualSeedsFromAHashThatIgnoresPorts) {
  use({.name = "f", .hosts = 8, .hosts_per_leaf = 2, .planes = 1, .tiers = 3});
  std::erase_if(survey.paths, [](const TracedPath& traced) {
    const auto& hops = traced.path.hops;
    return hops.size() == 6 && hops[1].name != hops[2].name;
  });
  EXPECT_THAT(found(), ElementsAre(HasSubstr("ecmp: two tiers hash alike")));
  use({.name = "f", .hosts = 8});
  std::erase_if(survey.paths,
                [](const TracedPath& traced) { return traced.path.hops[1] == uplink; });
  EXPECT_THAT(found(), ElementsAre("ecmp: ECMP ignores ports on leaf-a1"));
}

TEST_F(Diagnose, TellsAWrongGidFromASlowRankAndFromSockets) {
  const JobEvidence job{
      .name = "ring", .time = Seconds{2}, .rank_names = {"h3"}, .rank_ports = {{nic}}};
  stages = {{.jobs = {job, job, job}}};
  stages[0].jobs[0].sockets = true;
  stages[0].jobs[1].lateness = {Seconds{0.64}};
  stages[0].jobs[2].gid_index = 1;
  EXPECT_THAT(found(), ElementsAre("straggler: rank 0 (h3) starts 10 us late",
                                   HasSubstr("socket_fallback")));
  stages[0].jobs[2].gid_index = 0;
  EXPECT_THAT(found().front(), HasSubstr("link-local"));
}

TEST_F(Diagnose, ACollisionIsANoteAndNoFinding) {
  JobEvidence job{.name = "pairs", .time = Seconds{2}};
  for (const TracedPath& traced : survey.paths) {
    const Path& path = traced.path;
    if (path.hops[1] == uplink && path.to.node.back() - path.from.node.back() == 4) {
      const auto rank = static_cast<int>(job.rank_ports.size());
      job.flows.push_back({rank, rank + 1, path, 1_MiB});
      job.rank_ports.insert(job.rank_ports.end(), {{path.from}, {path.to}});
    }
  }
  const Diagnosis diagnosis = diagnose({fabric, survey, {{.jobs = {job}}}});
  EXPECT_THAT(diagnosis.findings, IsEmpty());
  EXPECT_THAT(
      diagnosis.notes,
      testing::Contains(testing::Field(
          &Finding::summary, "pairs: ECMP put 4 QPs on leaf-a1:swp5, 2.0 times its even share")));
}

TEST_F(Diagnose, ABaselineAcceptsASlowCableUntilItGetsSlower) {
  survey.loads = {backlog(nic, 0.5)};
  const Checkup first = check_fabric(fabric, survey, std::nullopt);
  const CheckBaseline baseline{first.ports, first.widths, first.diagnosis.findings};
  EXPECT_EQ(first.diagnosis.findings.size(), 1);
  EXPECT_THAT(check_fabric(fabric, survey, baseline).diagnosis.findings, IsEmpty());
  survey.loads = {backlog(nic, 0.3)};
  EXPECT_EQ(check_fabric(fabric, survey, baseline).diagnosis.findings.size(), 1);
}

TEST_F(Diagnose, ProbesReachEveryCableAndLoadRoundsFillEach) {
  use({.name = "f", .hosts = 16, .uplink_rate = 800_Gbps});
  std::map<Port, int> owed;
  std::map<Port, BitRate> rates;
  for (const Cable& cable : fabric.cables) {
    owed[cable.a] = owed[cable.b] = 1000;
    rates[cable.a] = rates[cable.b] = cable.rate;
  }
  const auto packets = spread_packets(survey.probes, owed);
  for (std::size_t i = 0; i < packets.size(); ++i) {
    for (const Port& hop : survey.probes[i].path.hops) {
      owed[hop] -= packets[i];
    }
  }
  EXPECT_THAT(owed, testing::Each(testing::Pair(testing::_, testing::Le(0))));

  LoadPlanner planner(survey.probes, rates);
  auto unfilled = rates;
  for (auto round = planner.next_round(); !round.empty(); round = planner.next_round()) {
    std::map<Port, BitRate> offered;
    for (const std::size_t sender : round) {
      for (const Port& hop : survey.probes[sender].path.hops) {
        offered[hop] = offered[hop] + 400_Gbps;
      }
    }
    for (const auto& [port, rate] : offered) {
      planner.learn({{port, rate}});
      if (rate >= rates.at(port)) {
        unfilled.erase(port);
      }
    }
  }
  EXPECT_EQ(unfilled.size(), 0);
}

}  // namespace
}  // namespace railyard
