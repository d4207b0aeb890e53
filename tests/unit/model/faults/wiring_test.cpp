#include "controller/model/faults/wiring.hpp"

#include <gtest/gtest.h>

#include "controller/model/fabric/clos.hpp"
#include "controller/model/faults/timing.hpp"

namespace railyard {
namespace {

const Port host{"h3", "r0a"};
const Port leaf{"leaf-a1", "swp3"};

Wiring under(const std::vector<Fault>& faults) {
  return wiring_under(
      generate_clos({.name = "f", .hosts = 8, .uplink_rate = 800_Gbps, .hop_latency = Seconds{1}}),
      faults);
}

TEST(Wiring, ADirectionIsSeenFromTheNamedEnd) {
  const Wiring wiring = under(
      {{.kind = FaultKind::rate, .links = {leaf}, .direction = Direction::rx, .factor = 0.25}});
  EXPECT_EQ(wiring.egress.at(host).rate, 100_Gbps);
  EXPECT_EQ(wiring.egress.at(leaf).rate, 400_Gbps);
}

TEST(Wiring, ASwitchTakesAllOfItsCablesDown) {
  EXPECT_EQ(under({{.kind = FaultKind::switch_down, .node = "leaf-a1"}}).down.size(), 6);
}

TEST(Wiring, AnMtuWithADirectionChangesOneEnd) {
  const Wiring wiring = under(
      {{.kind = FaultKind::mtu, .links = {host}, .direction = Direction::tx, .size = {1500}}});
  EXPECT_EQ(wiring.mtu, (std::map<Port, int>{{host, 1500}}));
}

TEST(Wiring, FaultsOnOneCableCompound) {
  const Fault loss{.kind = FaultKind::loss, .links = {host}, .percent = 50};
  const Egress egress =
      under({loss, loss, {.kind = FaultKind::delay, .links = {leaf}, .time = Seconds{2}}})
          .egress.at(leaf);
  EXPECT_EQ(egress.loss, 0.75);
  EXPECT_EQ(egress.delay, Seconds{3});
}

TEST(Wiring, ASwapExchangesPeersAndAgreesOnTheLowerRate) {
  const Port uplink{"leaf-a1", "swp5"};
  const Wiring wiring = under({{.kind = FaultKind::down, .links = {leaf}},
                               {.kind = FaultKind::swap, .links = {leaf, uplink}}});
  EXPECT_EQ(far_end(*find_cable(wiring.cables, host), host), uplink);
  EXPECT_EQ(wiring.egress.at(uplink).rate, 400_Gbps);
  EXPECT_EQ(wiring.down, (std::set<Port>{{"spine-a1", "swp1"}}))
      << "the cable now in the port dies";
}

TEST(Wiring, APlaneGoesDownWholeAndAlone) {
  const Wiring wiring = under({{.kind = FaultKind::plane_down, .plane = 1}});
  EXPECT_EQ(wiring.down.size(), 12);
  for (const Port& port : wiring.down) {
    EXPECT_NE(port.node.find("-b"), std::string::npos) << to_string(port);
  }
}

TEST(Timing, IterationsAndClockTimesBoundAFault) {
  const Fault counted{.at_iteration = 2, .for_iterations = 2};
  for (int iteration = 0; iteration < 6; ++iteration) {
    EXPECT_EQ(in_force(counted, {iteration}), iteration == 2 || iteration == 3);
  }
  const Fault timed{.at = Seconds{1}, .duration = Seconds{2}};
  EXPECT_FALSE(in_force(timed, {1, Seconds{0.9}}));
  EXPECT_TRUE(in_force(timed, {1, Seconds{1}}));
  EXPECT_FALSE(in_force(timed, {4, Seconds{3}}));
  EXPECT_EQ(next_change({counted, timed}, Seconds{}), Seconds{1});
  EXPECT_EQ(next_change({counted, timed}, Seconds{1}), Seconds{3});
  EXPECT_EQ(next_change({counted, timed}, Seconds{3}), std::nullopt);
  EXPECT_TRUE(in_force(Fault{}, {}));
}

}  // namespace
}  // namespace railyard
