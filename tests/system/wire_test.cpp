// Runs collectives of random sizes on fabrics of random rates and latencies, with both kinds of
// port. No port may beat its wire, and every run must be trusted.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "tests/system/support.hpp"

namespace railyard {
namespace {

class WireTrial {
 public:
  WireTrial(unsigned seed, bool asic, int hosts) : dice_(seed) {
    port_gbps_ = pick<double>({25, 100, 400, 800});
    latency_ns_ = pick({0, 0, 500, 2000});
    std::string fabric = fmt::format(
        "name = 'wire'\nhosts = {}\nhosts_per_leaf = {}\nspines = {}\nplanes = 1\n"
        "port_rate = '{}G'\nhop_latency = '{}ns'\nmtu = {}\n",
        hosts, hosts > 3 ? 2 : hosts, hosts > 3 ? 1 : 0, port_gbps_, latency_ns_,
        pick({1500, 9000}));
    fabric += asic ? "qos = '" + shipped("configs/qos/lossless.toml") + "'\n" : "";

    std::string scenario = "fabric = 'fabric.toml'\ndiagnose = false\n";
    const auto add = [&](const std::string& collective, std::uint64_t size) {
      scenario += fmt::format("[[workload]]\nname = '{0}-{1}'\ncollective = '{0}'\nsize = '{1}B'\n",
                              collective, size);
    };
    add("all_reduce", 8);
    for (const char* collective : {"all_reduce", "all_gather", "reduce_scatter", "all_to_all",
                                   "broadcast", "incast", "send_recv"}) {
      add(collective, std::uint64_t{64} * (1 + dice_() % 3) << dice_() % 11);
    }
    slow_factor_ = pick({0.1, 0.25, 0.9});
    scenario += fmt::format(
        "[[case]]\nname = 'slow'\n"
        "faults = [{{ kind = 'rate', link = 'h1:r0a', factor = {}, direction = 'tx' }}]\n",
        slow_factor_);

    inputs_ = fabric + scenario;
    const TempDir folder;
    folder.write("fabric.toml", fabric);
    result_ = run_scenario_file(folder.write("wire.toml", scenario));
  }

  void check() const {
    SCOPED_TRACE(inputs_);
    ASSERT_EQ(result_.at("cases").size(), 2);
    for (const json& outcome : result_.at("cases")) {
      EXPECT_EQ(outcome.at("trusted"), true) << outcome.at("doubts");
      for (const json& workload : outcome.at("workloads")) {
        SCOPED_TRACE(outcome.at("name").dump() + workload.at("name").dump());
        check_ports(workload, outcome.at("name") == "slow");
        if (latency_ns_ > 0 && outcome.at("name") == "baseline" &&
            !workload.at("predicted_time_s").is_null()) {
          EXPECT_NEAR(
              workload.at("time_s").get<double>() / workload.at("predicted_time_s").get<double>(),
              1, 0.15);
        }
      }
    }
  }

 private:
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[dice_() % choices.size()];
  }

  /// This repeats the product's own check from the raw counters, so that the two cannot share a
  /// bug.
  void check_ports(const json& workload, bool slow) const {
    constexpr double preamble_fcs_and_gap = 24;
    double busiest = 0;
    for (const json& row : workload.at("links")) {
      const double bits =
          8 * (row.at(2).get<double>() + preamble_fcs_and_gap * row.at(3).get<double>());
      const double rate = port_gbps_ * 1e9 * (slow && row.at(0) == "h1:r0a" ? slow_factor_ : 1);
      busiest = std::max(busiest, bits / rate / workload.at("time_s").get<double>());
    }
    EXPECT_THAT(busiest, testing::AllOf(testing::Gt(0), testing::Le(1.03)));
  }

  std::mt19937 dice_;
  double port_gbps_ = 0;
  int latency_ns_ = 0;
  double slow_factor_ = 1;
  std::string inputs_;
  json result_;
};

// The first of these seeds gives the cables no latency, and the second gives them some.
TEST(WireRate, HoldsOnTcPorts) { WireTrial(3, false, 3).check(); }

TEST(WireRate, HoldsOnAsicPorts) { WireTrial(5, true, 3).check(); }

// This starts 12 labs. Run it with --gtest_also_run_disabled_tests.
TEST(WireRate, DISABLED_HoldsForManySeeds) {
  for (unsigned seed = 100; seed < 112; ++seed) {
    WireTrial(seed, seed % 2 == 1, 2 + static_cast<int>(seed / 2 % 3)).check();
  }
}

}  // namespace
}  // namespace railyard
