// Importing and comparing.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "controller/experiment/compare_files.hpp"
#include "controller/input/nccl/log_file.hpp"
#include "controller/report/text/comparison_report.hpp"
#include "controller/report/text/log_report.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/temp_dir.hpp"

namespace railyard {
namespace {

using std::string;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const string head = R"(# Collective test starting: all_reduce_perf
# nThread 1 nGpus 1 minBytes 8 maxBytes 16 warmup iters: 5 iters: 20 agg iters: 1 validation: 1
#  Rank  0 Group  0 Pid  11 on  7gpu device  0 [0x00] GPU
#  Rank  1 Group  0 Pid  12 on  gpu8 device  0 [0x00] GPU
#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong
)";
const string row1 = "  1024  256  float  sum  -1  10.0  0.10  0.10  0  11.0  0.09  0.09  0\n";
const string row2 = "  2048  512  float  sum  -1  20.0  0.10  0.10  0  22.0  0.09  0.09  0\n";
const string foot = "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 0.095\n";
const string table = head + row1 + row2 + foot;

string call(const string& host, const string& function,
            const string& rest = "datatype 7 op 0 root 0") {
  return host + ":11:12 [0] NCCL INFO " + function +
         ": opCount 1f sendbuff 0x1 recvbuff 0x2 count 10 " + rest +
         " comm 0xa [nranks=4] stream 0x3\n";
}

string replaced(string text, const string& from, const string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

NcclLog log_of(const string& text) { return read_nccl_log(TempDir().write("log", text)); }

string warnings_of(const NcclLog& log) {
  string text;
  for (const LogWarning& warning : log.warnings) {
    text += describe(warning, "log") + "\n";
  }
  return text;
}

Comparison compared(const string& before, const string& after) {
  const TempDir folder;
  folder.write("old/result.json", before);
  return compare_files(folder.path() / "old", folder.write("new", after));
}

TEST(Import, ReadsTheSameTableBehindAnyPrefixAndLineEnd) {
  std::vector<string> forms{table, "\xef\xbb\xbf" + replaced(table, "\n", "\r\n"),
                            replaced(table, "\n", "\r"), replaced(table, "  ", "\t")};
  for (const string prefix :
       {" 0: ", "[1,0]<stdout>:", "[0] ", "gpu8: ", "2025-03-01T10:00:00Z "}) {
    forms.emplace_back(prefix).append(replaced(table, "\n", "\n" + prefix));
  }
  for (const string& form : forms) {
    SCOPED_TRACE(form);
    const NcclLog log = log_of(form);
    ASSERT_EQ(log.runs.size(), 1);
    ASSERT_EQ(log.runs[0].rows.size(), 2);
    EXPECT_EQ(log.runs[0].ranks, 2);
    EXPECT_EQ(log.runs[0].iterations, 20);
    EXPECT_EQ(log.runs[0].rows[1].line, 7);
    EXPECT_EQ(log.runs[0].rows[1].out_of_place.time_us, 20);
    EXPECT_EQ(log.runs[0].rows[1].in_place.value().time_us, 22);
    EXPECT_EQ(warnings_of(log), "");
  }
}

TEST(Import, CountsTheRanksOfAListWithLinesLeftOut) {
  const auto rank = [](int number) {
    return "#  Rank " + std::to_string(number) + " Group 0 Pid 1 on h device 0 [0x00] GPU\n";
  };
  const string reduce = "1073741824 268435456 float sum -1 10000 107.37 208.04 0 1 1 1 0\n";
  const string slow = "1024 256 float sum -1 10.0 0.10 0.19 0 10.0 0.10 0.19 0\n";
  const string gather = "4096 32 float none -1 10.0 0.41 0.40 0 10.0 0.41 0.40 0\n";
  struct Shortened {
    string text;
    std::optional<int> ranks;
    string collective;
  };
  for (const auto& [text, ranks, collective] :
       std::vector<Shortened>{{rank(0) + rank(31) + reduce, 32, "all_reduce"},
                              {rank(31) + reduce, 32, "all_reduce"},
                              {rank(0) + reduce, 32, "all_reduce"},
                              {rank(0) + rank(1) + reduce, 32, "all_reduce"},
                              {reduce, 32, "all_reduce"},
                              {rank(0) + rank(31) + slow, 32, "all_reduce"},
                              {rank(0) + rank(1) + slow, std::nullopt, "all_reduce"},
                              {rank(0) + rank(47) + reduce, std::nullopt, "all_reduce"},
                              {rank(0) + gather, 32, "all_gather"}}) {
    const NcclLog log = log_of(text + foot);
    EXPECT_EQ(log.runs.at(0).ranks, ranks) << text;
    EXPECT_THAT(log.runs.at(0).collectives, ElementsAre(collective)) << text;
    EXPECT_THAT(warnings_of(log), HasSubstr("list of devices")) << text;
  }
}

TEST(Import, KeepsALongWarningWhole) {
  const string message = "NET/IB : " + string(200, 'x') + " remoteGids::ffff:192.0.2.77 hca mlx5_1";
  EXPECT_THAT(warnings_of(log_of("a:1:2 [0] net_ib.cc:20 NCCL WARN " + message + "\n")),
              HasSubstr(message));
}

TEST(Import, JoinsARowThatMessagesCutEvenIfTheHostStartsWithADigit) {
  const NcclLog log = log_of(head + "  1024  256  float  sum  -1" + call("7gpu", "AllReduce") +
                             call("gpu8", "AllReduce") + "  10.0  0.10  0.10  0" +
                             call("7gpu", "AllReduce") + "  11.0  0.09  0.09  0\n" + foot);
  EXPECT_EQ(warnings_of(log), "");
  EXPECT_EQ(log.runs.at(0).rows.at(0).root, -1);
  EXPECT_EQ(log.runs.at(0).rows.at(0).in_place.value().time_us, 11);
  EXPECT_EQ(log.calls.size(), 3);
  ASSERT_EQ(log.communicators.size(), 2);
  EXPECT_EQ(log.communicators[0].host, "7gpu");
}

TEST(Import, SeparatesTheInterleavedRunsOfTwoMachines) {
  string text;
  for (std::size_t at = 0; at < table.size(); at = table.find('\n', at) + 1) {
    const string line = table.substr(at, table.find('\n', at) + 1 - at);
    text.append("a: ").append(line).append("b: ").append(replaced(line, "20.0", "40.0"));
  }
  const NcclLog log = log_of(text);
  ASSERT_EQ(log.runs.size(), 2);
  EXPECT_EQ(log.runs[0].rows.at(1).out_of_place.time_us, 20);
  EXPECT_EQ(log.runs[1].rows.at(1).out_of_place.time_us, 40);
}

TEST(Import, NamesTheLineOfEverythingThatItLeavesOut) {
  const string cut = head + row1;
  for (const auto& [text, message] : std::vector<BadInput>{
           {cut, "log:6: the all_reduce run from line 1 is truncated"},
           {cut + table, "log:6: the all_reduce run from line 1 is truncated"},
           {head + row1.substr(0, 53), "log:6: the row of size 1024 is cut short"},
           {replaced(table, "20.0", "2?.0"), "log:7: the row of size 2048 is left out"},
           {replaced(table, "20.0", ""), "log:7: the row of size 2048 is left out"},
           {replaced(table, "2048", "2O48"), "log:7: an unreadable row"},
           {replaced(table, "0  22.0", "3  22.0"),
            "log:7: the all_reduce run computed wrong values"},
           {head + "gpu8: Test NCCL failure common.cu:1\n", "log:6: the test reports a failure"},
           {call("a", "Send").substr(0, 70), "log:1: a call that is damaged or cut short"},
           {call("a", "Send", "datatype 99 op 0 root 0"),
            "log:1: a call with the unknown datatype"},
           {call("a", "Teleport"), "log:1: a call of an unknown function"}}) {
    EXPECT_THAT(warnings_of(log_of(text)), HasSubstr(message)) << text;
  }
}

TEST(Import, InfersOnlyWhatTheColumnsShow) {
  const auto collectives = [](const string& columns, const string& row) {
    return log_of("# size count type " + columns +
                  " time algbw busbw error time algbw busbw error\n" + row + "\n")
        .runs.at(0)
        .collectives;
  };
  const string figures = " 1.5 4.0 4.0 N/A 1.5 4.0 4.0 N/A";
  EXPECT_THAT(collectives("", "64 4 float" + figures), ElementsAre("all_gather"));
  EXPECT_THAT(collectives("redop", "64 4 float" + figures), ElementsAre("all_to_all"));
  EXPECT_THAT(collectives("redop", "64 4 float sum" + figures), ElementsAre("reduce_scatter"));
  EXPECT_THAT(collectives("root", "64 16 float 0" + figures), ElementsAre("broadcast"));
  EXPECT_THAT(collectives("redop root", "64 16 float sum -1" + figures),
              ElementsAre("all_reduce", "send_recv"));
}

TEST(Import, ReadsTheJsonOfNcclTests) {
  const NcclLog log = log_of(R"({"args": ["./alltoall_perf"], "nccl_version": 22807,
    "config": {"nthreads": 1, "ngpus": 4, "devices": [{"hostname": "a"}, {"hostname": "b"}]},
    "results": [{"size": 64, "count": 2, "type": "float", "redop": "none", "root": "    -1",
      "out_of_place": {"time": 2.5, "alg_bw": 1, "bus_bw": 0.875, "nwrong": null}}],
    "out_of_bounds": {"count": 0, "okay": "true"}})");
  EXPECT_THAT(log.runs.at(0).collectives, ElementsAre("all_to_all"));
  EXPECT_EQ(log.runs[0].ranks, 8);
  EXPECT_EQ(log.runs[0].rows.at(0).out_of_place.busbw_GBps, 0.875);
  EXPECT_EQ(warnings_of(log), "");
}

TEST(Import, GivesEachCallItsSizeAndTheRankOfItsCommunicatorsLifetime) {
  const string init =
      "a:11:13 [1] NCCL INFO comm 0xa rank 2 nranks 4 cudaDev 1 commId 0xb - Init START\n";
  string text;
  write_log_json(log_of(init + call("a", "AllGather") + replaced(init, "rank 2", "rank 3") +
                        call("a", "Send", "datatype 9 op 0 root 1")),
                 [&](std::string_view piece) { text += piece; });
  const auto document = nlohmann::json::parse(text);
  EXPECT_EQ(document.at("kind"), "nccl-debug");
  EXPECT_EQ(document.at("calls").at(0), nlohmann::json::parse(R"({"line": 2, "host": "a", "pid": 11,
    "device": 1, "communicator": "0xa", "communicator_id": "0xb", "rank": 2, "ranks": 4,
    "op_count": 31, "collective": "all_gather", "count": 10, "datatype": "float", "op": "none",
    "root": null, "peer": null, "size_bytes": 160})"));
  EXPECT_EQ(document.at("calls").at(1).at("rank"), 3);
  EXPECT_EQ(document.at("calls").at(1).at("peer"), 1);
  EXPECT_EQ(document.at("calls").at(1).at("size_bytes"), 20);
}

TEST(Import, ReadsACallPastedWithNoBreakSpaces) {
  EXPECT_EQ(log_of(replaced(call("a", "Send"), " ", "\xc2\xa0")).calls.size(), 1);
}

TEST(Import, CountsLinesAcrossBlocks) {
  for (const std::size_t length : {65534, 65535, 65536, 200000}) {
    const NcclLog log = log_of(string(length, 'x') + "\r\n" + call("a", "Recv"));
    EXPECT_EQ(log.calls.at(0).line, 2) << length;
  }
}

TEST(Import, RefusesWhatIsNoLog) {
  for (const BadInput& bad : std::vector<BadInput>{{"", "empty"},
                                                   {"hello\n", "found no table"},
                                                   {"\xff\xfe#", "UTF-16"},
                                                   {"\x1f\x8b", "compressed"},
                                                   {R"({"nccl_version": 1, "res)", "cut short"}}) {
    EXPECT_THAT(refusal([&] { log_of(bad.text); }), HasSubstr(bad.message));
  }
}

TEST(Import, ReadsTheSamples) {
  const std::filesystem::path samples = "../shared/samples";
  if (!std::filesystem::exists(samples / "nccl-tests")) {
    GTEST_SKIP() << "there is no folder shared/ beside the checkout";
  }
  for (const auto& [name, rows, calls, warnings] : std::vector<std::tuple<string, int, int, int>>{
           {"nccl-tests/k80-validation-off.txt", 11, 0, 1},
           {"nccl-tests/old-allgather-no-redop.log", 34, 0, 0},
           {"nccl-tests/old-alltoall-blank-redop.log", 34, 0, 0},
           {"nccl-tests/v2.17.6-pair-truncated.log", 10, 0, 1},
           {"nccl-tests/v2.17.8-10node-five-collectives.log", 50, 0, 0},
           {"nccl-debug/fsdp-4node-srun-excerpt.log", 0, 9, 0},
           {"nccl-debug/nccl2.27.7-coll-inside-table.log", 11, 990, 0}}) {
    const NcclLog log = read_nccl_log(samples / name);
    std::size_t found = 0;
    for (const TestsRun& run : log.runs) {
      found += run.rows.size();
    }
    EXPECT_EQ(found, rows) << name;
    EXPECT_EQ(log.calls.size(), calls) << name;
    EXPECT_EQ(log.warnings.size(), warnings) << name;
  }
}

const string result =
    R"({"format": 1, "environment": {"on": "sandbox"}, "complete": true, "cases": [
  {"name": "baseline", "trusted": true, "workloads": [
    {"name": "ring", "size_bytes": 64, "status": "ok", "time_s": 0.5, "future": {}},
    {"name": "shuffle", "status": "failed", "time_s": null}]},
  {"name": "slow", "workloads": []}]})";

TEST(Compare, PairsResultsByName) {
  const Comparison same = compared(result, replaced(result, "0.5", "1.5"));
  const auto document = nlohmann::json::parse(comparison_json(same));
  EXPECT_EQ(document.at("cases").at(0).at("workloads").at(0).at("time_ratio"), 3);
  EXPECT_EQ(document.at("cases").at(0).at("workloads").at(1).at("time_ratio"), nullptr);
  EXPECT_THAT(remarks_of(same).warnings, IsEmpty());
  EXPECT_THAT(comparison_table(same), HasSubstr("+200.0%"));

  const Comparison renamed =
      compared(result, replaced(replaced(result, "slow", "cut"), "ring", "tree"));
  EXPECT_THAT(remarks_of(renamed).only_old,
              ElementsAre("case slow", "workload ring of case baseline"));
  EXPECT_THAT(remarks_of(renamed).only_new,
              ElementsAre("case cut", "workload tree of case baseline"));
}

TEST(Compare, FlagsWhatMakesResultsUnlike) {
  const string other =
      replaced(replaced(replaced(result, "sandbox", "host"), "true", "false"), "64", "32");
  EXPECT_THAT(
      remarks_of(compared(result, other)).warnings,
      ElementsAre(HasSubstr("on was sandbox and is host"), HasSubstr("new result is incomplete"),
                  HasSubstr("untrusted"), HasSubstr("size_bytes was 64 and is 32")));
}

TEST(Compare, PairsRowsBySizeAndPrefersAFinishedRun) {
  const Comparison comparison =
      compared(table, head + row1 + head + replaced(row2, "20.0", "30.0") + foot);
  const auto& logs = std::get<LogComparison>(comparison.sides);
  EXPECT_DOUBLE_EQ(logs.runs.at(0).time_ratio.value(), 1.5);
  EXPECT_THAT(logs.remarks.only_old, ElementsAre("all_reduce at 1 KiB"));
  EXPECT_THAT(logs.remarks.only_new, ElementsAre("the all_reduce run at line 1"));
  EXPECT_THAT(logs.remarks.warnings, ElementsAre(HasSubstr("truncated")));
}

TEST(Compare, RefusesWithTheCause) {
  for (const BadInput& bad : std::vector<BadInput>{
           {table, "give two of one kind"},
           {call("a", "Send"), "no times to compare"},
           {replaced(result, "\"format\": 1", "\"format\": 2"), "has format 2"},
           {result.substr(0, 100), "new:2: the JSON is cut short"},
           {replaced(result, "0.5", "[]"), "cases[0].workloads[0].time_s should be a number"},
           {"{}", "neither"}}) {
    EXPECT_THAT(refusal([&] { compared(result, bad.text); }), HasSubstr(bad.message));
  }
}

}  // namespace
}  // namespace railyard
