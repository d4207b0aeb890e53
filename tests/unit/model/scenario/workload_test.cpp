#include <fmt/core.h>
#include <gmock/gmock.h>

#include "common/text.hpp"
#include "controller/input/files/scenario_file.hpp"
#include "controller/model/fabric/clos.hpp"
#include "controller/model/scenario/demand.hpp"
#include "controller/model/scenario/job.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/temp_dir.hpp"

namespace railyard {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using traffic::Collective;
using traffic::Communicate;
using traffic::Program;

Fabric rail_fabric() {
  return generate_clos({.hosts = 4, .rails = 4, .scale_up = ScaleUp{4, 3600_Gbps}});
}

std::vector<std::string> placed(const Fabric& fabric, const Workload& workload) {
  std::vector<std::string> names;
  for (const Rank& rank : place_ranks(fabric, workload)) {
    names.push_back(rank_name(fabric, rank));
  }
  return names;
}

TEST(Placement, FollowsHostsRailsAndLeaves) {
  const Fabric fabric = generate_clos({.hosts = 8});
  EXPECT_THAT(placed(fabric, {.hosts = {"h5", "h1"}}), ElementsAre("h5", "h1"));
  EXPECT_THAT(placed(fabric, {.placement = Placement::scattered}),
              ElementsAre("h1", "h5", "h2", "h6", "h3", "h7", "h4", "h8"));
  EXPECT_THAT(placed(rail_fabric(), {.hosts = {"h2", "h3"}, .rails = {0, 3}}),
              ElementsAre("h2/r0", "h2/r3", "h3/r0", "h3/r3"));
}

TEST(Placement, ADomainIsPartOfAHostOrSeveral) {
  for (const auto& [gpus, last_domain] : {std::pair(2, 7), {4, 3}, {8, 1}}) {
    const Fabric fabric = generate_clos({.hosts = 4, .rails = 4, .scale_up = {{gpus, 1_Gbps}}});
    EXPECT_EQ(place_ranks(fabric, {}).back().seat.domain, last_domain);
  }
  EXPECT_EQ(place_ranks(generate_clos({.hosts = 2}), {})[0].seat.domain, traffic::Seat::no_domain);
}

TEST(Demand, CountsWhatPxnMovesOffTheFabricsConnections) {
  Workload workload{.call = {Collective::all_to_all, 1_MiB}};
  const auto ranks = place_ranks(rail_fabric(), workload);
  const Demand relayed = demand_of(workload, ranks, 2, 1_MiB);
  workload.call.pxn = false;
  const Demand direct = demand_of(workload, ranks, 2, 1_MiB);
  EXPECT_EQ(direct.fabric_payload, 12_MiB);
  EXPECT_EQ(relayed.fabric_payload, 12_MiB);
  EXPECT_EQ(direct.scale_up_payload, 3_MiB);
  EXPECT_EQ(relayed.scale_up_payload, 12_MiB);
  EXPECT_EQ(direct.ranks[0].queued_out, 384_KiB);
  EXPECT_GT(relayed.ranks[0].memory, direct.ranks[0].memory);
}

/// The calls of one rank as text, with the members of their groups.
std::vector<std::string> calls_of(const Program& program, int rank) {
  std::vector<std::string> calls;
  for (const auto& operation : program.ranks.at(rank)) {
    if (const auto* call = std::get_if<Communicate>(&operation)) {
      std::string& text = calls.emplace_back(to_string(call->collective));
      for (const int member : program.groups[call->group]) {
        text += fmt::format(" {}", member);
      }
      text += fmt::format(": {}{}", call->size.count, call->async ? " async" : "");
    }
  }
  return calls;
}

// A layer has 12 * 64^2 weights, and an activation 16 * 64 values, each of two bytes.
constexpr JobSpec small{.layers = 4,
                        .hidden = 64,
                        .ffn_hidden = 256,
                        .heads = 4,
                        .kv_heads = 4,
                        .sequence = 16,
                        .tflops = 1e-6,
                        .buckets = 1};

TEST(JobLayout, TensorGroupsAreInnermostAndStagesOutermost) {
  JobSpec job = small;
  job.tp = job.pp = job.dp = 2;
  EXPECT_THAT(calls_of(lay_out(job), 1),
              ElementsAre("all_reduce 0 1: 8192", "send 1 5: 1024 async", "send 5 1: 1024",
                          "all_reduce 0 1: 8192", "all_reduce 1 3: 98304 async"));
  job.overlap = false;
  job.scale = 4;
  EXPECT_EQ(calls_of(lay_out(job), 1).back(), "all_reduce 1 3: 24576");
}

TEST(JobLayout, ExpertsReduceOnlyWithTheirReplicas) {
  JobSpec job = small;
  job.dp = job.experts = 4;
  job.ep = job.top_k = 2;
  const std::string routed = "all_to_all 2 3: 16384";
  EXPECT_THAT(calls_of(lay_out(job), 3),
              ElementsAre(routed, routed, routed, routed, "all_reduce 0 1 2 3: 131072 async",
                          "all_reduce 1 3: 524288 async"));
}

TEST(JobLayout, DecodeRanksOnlyReceiveTheCache) {
  JobSpec job = small;
  job.kind = JobKind::kv_transfer;
  job.tp = job.buckets = job.kv_heads = 2;
  EXPECT_THAT(calls_of(lay_out(job), 3),
              ElementsAre("send 1 3: 2048 async", "send 1 3: 2048 async"));
  job.overlap = false;
  EXPECT_THAT(calls_of(lay_out(job), 3), ElementsAre("send 1 3: 4096"));
}

TEST(JobLayout, EveryPipelineFinishesWithTheTextbookBubble) {
  const double forward_flop = 4 * 16 * (2 * 12 * 64 * 64 + 4 * 64 * 16);
  for (const int stages : {1, 2, 4}) {
    for (const int batches : {1, 2, 7}) {
      JobSpec job = small;
      job.tp = job.dp = job.buckets = 2;
      job.pp = stages;
      job.micro_batches = batches;
      const Program program = lay_out(job);
      EXPECT_NO_THROW(validate(program));
      const IdealStep step = ideal_step(program);
      EXPECT_NEAR(step.compute.count(), 3 * forward_flop * batches / stages / 2 / 1e6, 1e-9);
      EXPECT_NEAR(step.time / step.compute, (batches + stages - 1.0) / batches, 1e-9);
    }
  }
}

class WorkloadKeys : public testing::Test {
 protected:
  Workload parse(const std::vector<std::string>& words) { return parse_workload(words, fabric); }
  Workload job(const std::string& more, const std::string& scale = "scale=1") {
    const std::string shape = "layers=4\nhidden=64\nheads=4\nsequence=16\ntflops=1\nscale=1\n";
    return parse({"job=" + dir.write("j.toml", shape + more).string(), scale});
  }
  Workload replay(const std::string& log) {
    return parse({"replay=" + dir.write("n.log", log).string(), "scale=2"});
  }
  static std::string line(int host, const char* call, int count, int ranks, int root = 0) {
    return fmt::format(
        "n{}:7:7 [0] NCCL INFO {}: opCount 0 sendbuff 0x1 recvbuff 0x2 count {} datatype 7 op 0 "
        "root {} comm 0xa{} [nranks={}] stream 0x3\n",
        host, call, count, root, ranks, ranks);
  }
  TempDir dir;
  Fabric fabric = rail_fabric();
};

TEST_F(WorkloadKeys, RefusesWhatCannotWork) {
  const std::vector<BadInput> cases{
      {"collective=all_gather algorithm=tree", "only for all_reduce"},
      {"collective=all_gather op=max", "only for all_reduce, reduce_scatter and reduce"},
      {"collective=all_reduce skew=1", "only for all_to_all"},
      {"collective=all_reduce root=1", "only for broadcast"},
      {"collective=all_reduce scale=2", "only for a job or a replay"},
      {"collective=reduce root=16", "from 0 to 15"},
      {"collective=reduce rails=4", "from 0 to 3"},
      {"collective=reduce type=flaot", "did you mean \"float\"?"},
      {"collective=reduce pxn=2", "true or false"},
      {"collective=reduce failover=maybe", "true, false or \"adaptive\""},
      {"collective=reduce failover=true transport=tcp", "only for transport = \"verbs\""},
      {"collective=reduce reference=x", "there is none"},
      {"job=j.toml", "does not go with \"job\""},
  };
  for (const BadInput& bad : cases) {
    EXPECT_THAT(refusal([&] { parse(split(bad.text + " size=1M", ' ')); }), HasSubstr(bad.message));
  }
  fabric = generate_clos({.hosts = 3, .planes = 1, .scale_up = ScaleUp{2, 1_Gbps}});
  EXPECT_THAT(refusal([&] { parse({"collective=reduce", "size=1M", "failover=true"}); }),
              HasSubstr("has one plane"));
  EXPECT_THAT(
      refusal([&] { parse({"collective=all_reduce", "size=1M", "algorithm=hierarchical"}); }),
      HasSubstr("they hold 1 and 2"));
  fabric.scale_up.reset();
  EXPECT_THAT(parse({"collective=reduce", "size=1M", "pxn=false"}).warnings,
              ElementsAre(HasSubstr("no effect")));
}

TEST_F(WorkloadKeys, ChecksAJob) {
  EXPECT_EQ(job("tp=2", "scale=8").script->scale, 8);
  EXPECT_THAT(placed(fabric, job("tp=2")), ElementsAre("h1/r0", "h1/r1"));
  const std::vector<BadInput> cases{
      {"", "must make from 2"},
      {"tp=3", "j.toml:7:4: tp = 3 does not divide heads = 4"},
      {"pp=3", "does not divide layers"},
      {"dp=3\nep=2\nexperts=2", "does not divide dp"},
      {"dp=2\nskew=1", "set ep"},
      {"dp=17", "needs 17 ranks, and the workload has 16"},
      {"dp=2\nffn_hidden=16000000", "set a scale of at least"},
      {"pp=2\nkind='kv_transfer'", "no pipeline"},
      {"tp=4\nmicro_batches=1000", "lower micro_batches"},
  };
  for (const BadInput& bad : cases) {
    EXPECT_THAT(refusal([&] { job(bad.text); }), HasSubstr(bad.message));
  }
}

TEST_F(WorkloadKeys, ReplaysOneRanksLogOnAllRanks) {
  const Workload workload = replay(line(1, "AllGather", 64, 3) + line(1, "Broadcast", 1, 3, 2));
  EXPECT_THAT(calls_of(workload.script->program, 2),
              ElementsAre("all_gather 0 1 2: 384", "broadcast 0 1 2: 4"));
  EXPECT_THAT(workload.warnings, ElementsAre(HasSubstr("all 3 ranks replay the 2")));
}

TEST_F(WorkloadKeys, ReplayPairsSendsAndDropsAnUnfinishedCall) {
  const Workload workload =
      replay(line(10, "Recv", 8, 2, 0) + line(9, "Send", 8, 2, 1) + line(9, "AllReduce", 64, 2) +
             line(10, "AllReduce", 64, 2) + line(9, "AllReduce", 32, 2));
  EXPECT_THAT(calls_of(workload.script->program, 0),
              ElementsAre("send 0 1: 16 async", "all_reduce 0 1: 128"));
  EXPECT_THAT(workload.warnings, ElementsAre(HasSubstr("left out: 1")));
}

TEST_F(WorkloadKeys, ReplayNeverGuessesWhoTalksToWhom) {
  const std::string pair = line(1, "AllReduce", 8, 2) + line(2, "AllReduce", 8, 2);
  EXPECT_THAT(refusal([&] { replay(pair + line(3, "AllReduce", 8, 2)); }),
              HasSubstr("n.log: line 1: this communicator has 2 ranks, and 3 GPUs"));
  EXPECT_THAT(refusal([&] { replay(pair + line(1, "Send", 8, 2, 1) + line(2, "Recv", 9, 2, 0)); }),
              HasSubstr("lines 3 and 4 should be one call"));
  EXPECT_THAT(refusal([&] { replay(line(1, "AllReduce", 8, 1)); }), HasSubstr("no call"));
}

TEST_F(WorkloadKeys, ChecksTenantsAndRangesOfIterations) {
  dir.write("f.toml", "name='f'\nhosts=2\nrails=2\nscale_up_rate='1T'");
  const auto load = [&](const std::string& more) {
    return load_scenario(dir.write("s.toml", R"(fabric = "f.toml"
seed = 5
workload = [{ name = "a", collective = "reduce", size = 64, iterations = 3, rails = [0] },
            { name = "b", collective = "reduce", size = 64, iterations = 3, rails = [1], seed = 6 },
            { name = "c", collective = "reduce", size = 64, iterations = 3 }]
[[case]]
name = "x"
)" + more),
                         {})
        .scenario;
  };
  const Scenario scenario = load(R"(workloads = ["a", "b"]
together = true
expect = [{ to_iteration = 1, max_slowdown = 1 }, { from_iteration = 2, min_slowdown = 2 }])");
  EXPECT_EQ(scenario.workloads[0].call.seed, 5U);
  EXPECT_EQ(scenario.workloads[1].call.seed, 6U);
  EXPECT_EQ(stages_of(scenario, scenario.cases[0]).size(), 3U);
  EXPECT_EQ(stages_of(scenario, scenario.cases[1]).size(), 1U);
  const std::vector<BadInput> cases{
      {"together = true", R"("a" and "c" both use h1/r0)"},
      {"together = true\nworkloads = ['a']", "only one workload"},
      {"expect = { from_iteration = 4, max_slowdown = 2 }", "ends after iteration 3"},
      {"expect = { from_iteration = 2 }", "add min_slowdown or max_slowdown"},
      {"expect = { min_scaling_efficiency = 0.5 }", "is for a job"},
      {"expect = { status = 'failed', max_drops = 0 }", "no slowdown or other figure"},
      {"expect = { min_spine_share = 0.5, max_spine_share = 0 }", "is above max_spine_share"},
  };
  for (const BadInput& bad : cases) {
    EXPECT_THAT(refusal([&] { load(bad.text); }), HasSubstr(bad.message));
  }
}

TEST(ShippedScenarios, AllLoad) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator("configs/scenarios")) {
    if (entry.path().extension() == ".toml") {
      EXPECT_NO_THROW(load_scenario(entry, {})) << entry;
      ++count;
    }
  }
  EXPECT_GT(count, 1);
}

}  // namespace
}  // namespace railyard
