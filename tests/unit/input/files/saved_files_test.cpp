// Every reader, on files as people save them, and on what is no file or too large to be the right
// one.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <fstream>

#include "controller/experiment/compare_files.hpp"
#include "controller/experiment/sweep/sweep.hpp"
#include "controller/input/cabling/cabling_files.hpp"
#include "controller/input/files/fabric_file.hpp"
#include "controller/input/files/job_file.hpp"
#include "controller/input/files/lab_file.hpp"
#include "controller/input/files/scenario_file.hpp"
#include "controller/input/nccl/log_file.hpp"
#include "controller/report/text/audit_report.hpp"
#include "controller/report/text/comparison_report.hpp"
#include "controller/report/text/log_report.hpp"
#include "controller/report/text/qos_report.hpp"
#include "tests/support/temp_dir.hpp"
#include "tests/unit/input/qos/samples.hpp"
#include "trafficgen/schedule/program_json.hpp"

namespace railyard {
namespace {

using testing::HasSubstr;
using FilePath = std::filesystem::path;

std::string every_replaced(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string times(std::size_t count, const std::string& piece) {
  std::string text = piece;
  while (text.size() < count * piece.size()) {
    text += text;
  }
  return text.substr(0, count * piece.size());
}

std::string qos_digest(const FilePath& file) {
  const std::vector devices = read_qos_devices(file);
  return qos::review_text(devices, qos::review(devices));
}

std::string plan_digest(const FilePath& file) {
  return audit_text(audit_cabling(read_cabling(file, {"leaf-a1=tests/fuzz/seeds/lldp.json"})));
}

std::string log_digest(const FilePath& file) { return log_table(read_nccl_log(file)); }

std::string fabric_digest(const FilePath& file) {
  return std::to_string(load_lab(file, {.on_paper = true}).fabric.dilation);
}

struct SampleFile {
  FilePath path;
  std::string (*digest)(const FilePath&);
};

std::vector<SampleFile> sample_files() {
  const FilePath seeds = "tests/fuzz/seeds";
  std::vector<SampleFile> samples{
      {"topologies/dual-plane.toml", fabric_digest},
      {"configs/jobs/moe.toml",
       [](const FilePath& file) { return std::to_string(read_job_file(file).scale); }},
      {"topologies/two-hosts/two-hosts.clab.yml", plan_digest},
      {"topologies/two-hosts/cabling.dot", plan_digest},
      {seeds / "sheet.csv", plan_digest},
      {seeds / "air.json", plan_digest},
      {seeds / "lldp.json",
       [](const FilePath& file) {
         return audit_text(audit_cabling(
             read_cabling("topologies/dual-plane.toml", {"leaf-a1=" + file.string()})));
       }},
      {seeds / "nccl-tests.log", log_digest},
      {seeds / "nccl-tests.json", log_digest},
      {"configs/jobs/sharded-step.log", log_digest},
      {seeds / "result.json",
       [](const FilePath& file) { return comparison_table(compare_files(file, file)); }}};
  for (const auto& entry : std::filesystem::directory_iterator("tests/unit/input/qos/files")) {
    samples.push_back({entry, qos_digest});
  }
  return samples;
}

TEST(SavedFiles, EveryReaderGivesTheCleanFilesResult) {
  const TempDir folder;
  for (const auto& [path, digest] : sample_files()) {
    const std::string clean = read_bytes(path, 1_MiB);
    const std::string expected = digest(folder.write(path.filename(), clean));
    for (const std::string& saved : {"\xef\xbb\xbf" + every_replaced(clean, "\n", " \r\n") + "\r\n",
                                     std::string(trim(every_replaced(clean, "\n", "\r")))}) {
      EXPECT_EQ(digest(folder.write(path.filename(), saved)), expected) << path;
    }
  }
}

TEST(SavedFiles, EveryReaderNamesWhatItCannotRead) {
  const TempDir folder;
  for (const SampleFile& sample : sample_files()) {
    const auto refusal_of = [&](const FilePath& file) {
      return refusal([&] { sample.digest(file); });
    };
    const FilePath file = folder.write(sample.path.filename(), std::string("\xff\xfe#\0", 4));
    EXPECT_THAT(refusal_of(file), HasSubstr("UTF-16")) << sample.path;
    EXPECT_THAT(refusal_of(folder.write(file, "")), testing::StartsWith(file.string()));
    EXPECT_THAT(refusal_of("/dev/zero"), HasSubstr("this is a device")) << sample.path;
  }
}

TEST(SavedFiles, CopiedTomlIsReadOrItsFlawNamed) {
  const TempDir folder;
  const auto read = [&](const std::string& text) {
    return read_fabric_file(folder.write("f.toml", text)).spec;
  };
  EXPECT_EQ(read("\n```toml\nname = \"f\"\nhosts = 6\n```\n").hosts, 6);
  folder.write("empty.toml", "\n");
  for (const BadInput& bad : std::vector<BadInput>{
           {"```\nname = \"f\"\nhosts = 0\n```", "f.toml:3:9"},
           {"name\u00a0= \"f\"", "f.toml:1:5: this is a no-break space"},
           {"name = \"f\"\nhosts = \"8\"", "remove the quotes"},
           {"name = \"f\"\nHosts = 8", "did you mean \"hosts\""},
           {"name = \"f\"\nhosts = 8\nplatform = \"empty.toml\"", "the file is empty"}}) {
    EXPECT_THAT(refusal([&] { read(bad.text); }), HasSubstr(bad.message));
  }
}

TEST(SavedFiles, AVendorsKeywordsMayBeInCapitals) {
  const TempDir folder;
  for (const auto& [name, words] : std::vector<std::pair<std::string, Names>>{
           {"eos.cfg", {"no switchport", "to traffic-class"}},
           {"nxos.cfg", {"mode on", "type queuing output", "type network-qos"}},
           {"nvue.txt", {"nv set", " qos ", "enable", "lossless", "congestion-control"}},
           {"nvue.yaml", {"set:", "qos:", "enable", "pfc-watchdog"}},
           {"mlnx_qos.txt", {"dscp:", "priority:"}},
           {"sonic.json", {"ecn_all", "40m", "\"drop\""}}}) {
    std::string text = qos::sample(name);
    const std::string expected = lower(qos_digest(folder.write(name, text)));
    for (const std::string& word : words) {
      std::string capitals = word;
      std::ranges::transform(word, capitals.begin(), toupper);
      ASSERT_THAT(text, HasSubstr(word));
      text = every_replaced(text, word, capitals);
    }
    EXPECT_EQ(lower(qos_digest(folder.write(name, text))), expected) << name;
  }
}

TEST(SavedFiles, JsonThatOtherToolsPassedOnIsRead) {
  const TempDir folder;
  const std::string log = read_bytes("tests/fuzz/seeds/nccl-tests.json", 1_MiB);
  for (const std::string& text :
       {every_replaced(log, "1048576", "1048576.0"), every_replaced(log, "1048576", "\"1048576\""),
        "```json\n" + log + "```\n"}) {
    EXPECT_EQ(read_nccl_log(folder.write("t.json", text)).runs.at(0).rows.at(0).size, 1_MiB);
  }
  EXPECT_THAT(refusal([&] { read_nccl_log(folder.write("t.json", "// Monday\n" + log)); }),
              HasSubstr("t.json:1: the JSON is damaged"));
  const std::string program = read_bytes("tests/fuzz/seeds/program.json", 1_MiB);
  EXPECT_EQ(traffic::program_from_json(every_replaced(program, "half", " HALF")),
            traffic::program_from_json(program));
}

TEST(SavedFiles, AFolderOfDumpsMayComeFromAMac) {
  const TempDir folder;
  folder.write("leaf-a1.JSON", read_bytes("tests/fuzz/seeds/lldp.json", 1_MiB));
  folder.write("._leaf-a1.JSON", std::string("\0\5\26\7", 4));
  EXPECT_EQ(audit_text(audit_cabling(read_cabling("tests/fuzz/seeds/sheet.csv", {folder.path()}))),
            plan_digest("tests/fuzz/seeds/sheet.csv"));
}

TEST(SavedFiles, FrrConfigurationsAreCleanedAndMayNotBeEmpty) {
  const TempDir folder;
  const auto replaced_by = [&](const std::string& text) {
    folder.write("LEAF-A1.CONF", text);
    const LabSource lab = load_lab("topologies/two-hosts.toml", {.frr_configs = folder.path()});
    return lab.files.at("leaf-a1/frr.conf").content;
  };
  EXPECT_EQ(replaced_by("\xef\xbb\xbfrouter bgp 1\r\n"), "router bgp 1\n");
  EXPECT_THAT(refusal([&] { replaced_by("\r\n"); }), HasSubstr("the file is empty"));
}

TEST(InputLimits, APipeIsReadIfItHasAWriter) {
  const TempDir folder;
  const FilePath pipe = folder.path() / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  EXPECT_THAT(refusal([&] { read_bytes(pipe, 1_MiB); }), HasSubstr("nothing writes to this pipe"));

  // Opened for reading too, it has its writer from now on.
  std::fstream writer(pipe, std::ios::in | std::ios::out);
  const InputStream stream = open_input(pipe);
  writer << "late" << std::flush;
  writer.close();
  EXPECT_EQ(std::fgetc(stream.get()), 'l');
}

TEST(InputLimits, WhatWouldExhaustTheMachineIsRefused) {
  const TempDir folder;
  folder.write("f.toml", "name = \"f\"\nhosts = 2");
  const auto scenario = [](const FilePath& file) { return load_scenario(file, {}).scenario.name; };
  const std::string ring =
      "fabric = \"f.toml\"\n[[workload]]\nname = \"r\"\ncollective = \"reduce\"\nsize = 64\n";
  std::string aliases = fmt::format("a0: &a0 {}\n", times(100'000, "x"));
  for (int level = 1; level < 20; ++level) {
    aliases += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  }
  const std::string deep_json = times(100'000, "{\"a\":");
  for (const auto& [sample, bad] : std::vector<std::pair<SampleFile, BadInput>>{
           {{"g.toml", fabric_digest},
            {"name = \"g\"\nhosts = 16384\nspines = 1024\nuplinks = 64", "at most 2000000"}},
           {{"g.toml", fabric_digest}, {"a" + times(20'000, ".1") + " = 1", "10000 dots"}},
           {{"g.toml", fabric_digest}, {"a" + times(20'000, ".\",\"") + " = 1", "10000 dots"}},
           {{"g.toml", fabric_digest}, {"a = " + times(100, "[") + times(100, "]"), "32 deep"}},
           {{"s.toml", scenario}, {ring + times(256, "[[workload]]\n"), "more than 256 workloads"}},
           {{"s.toml", scenario}, {ring + times(10'001, "[[case]]\n"), "more than 10000 cases"}},
           {{"p.yml", plan_digest}, {aliases, "use fewer aliases"}},
           {{"p.dot", plan_digest}, {"graph {\n{a b} -- {c d} }", "p.dot:2: this edge leads to a"}},
           {{"p.dot", plan_digest}, {"graph { a, b -- c, d }", "leads to a group"}},
           {{"p.dot", plan_digest}, {"graph " + times(20'000, "{"), "nested, or edges chained"}},
           {{"p.csv", plan_digest}, {"node,port,peer,peer port\n\"a\nb\",1,c,1", "a line break"}},
           {{"p.json", plan_digest}, {deep_json, "beyond 32 levels"}},
           {{"p.json", plan_digest}, {"[" + times(2'000'000, ","), "more than 2000000 values"}},
           {{"q.json", qos_digest}, {"{\n" + deep_json, "beyond 32 levels"}},
           {{"q.txt", qos_digest}, {times(1'000'001, "\n"), "more than 1000000 lines"}},
           {{"q.txt", qos_digest}, {"nv set interface swp1-99999999 qos", "4096 interfaces"}},
           {{"q.txt", qos_digest},
            {times(25, "nv set interface swp1-4096 qos\n"), "more than 100000 settings"}},
           {{"t.json", log_digest}, {deep_json, "beyond 32 levels"}}}) {
    const FilePath file = folder.write(sample.path, bad.text);
    EXPECT_THAT(refusal([&, digest = sample.digest] { digest(file); }), HasSubstr(bad.message));
  }
  EXPECT_THAT(refusal([&] { traffic::program_from_json(deep_json); }), HasSubstr("32 levels"));
  const SweepRequest sweep{folder.write("s.toml", ring), {"seed=1..10000", "hosts=16"}, "down"};
  EXPECT_THAT(refusal([&] { plan_sweep(sweep); }), HasSubstr("250000 cases of a sweep"));
}

TEST(InputLimits, LieAboveRealUse) {
  const Value factors = parse_toml("a = [" + times(6000, "0.25, \"1.5us\",\n") + "]", "f");
  EXPECT_EQ(factors.items.at(0).items.size(), 12'000U);
  const TempDir folder;
  const FilePath plan = folder.write("p.dot", R"(graph { a, b [x=1, y=2] // c -- {d}
    "a":"1,2" -- b:1 [color=red, label="{"] /* , */ })");
  EXPECT_EQ(read_cabling_plan(plan).cables.size(), 1U);
}

}  // namespace
}  // namespace railyard
