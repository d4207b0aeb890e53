// The worked example of docs/ci.md, and what a CI job is left with when a run goes wrong.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "controller/input/document/document.hpp"
#include "tests/system/outside_readers.hpp"

namespace railyard {
namespace {

using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

constexpr const char* example_folder = "examples/frr-gate";

/// A copy of the example, with the branch to merge into beside it as the jobs leave it.
class ExampleRepository {
 public:
  ExampleRepository() {
    for (const fs::path& copy : {root(), root() / "target"}) {
      fs::copy(example_folder, copy, fs::copy_options::recursive);
    }
  }

  [[nodiscard]] fs::path root() const { return folder_.path() / "repository"; }

  [[nodiscard]] Finished shell(const std::string& script) const {
    Command command = railyard_command({});
    command.env["PATH"] = fs::path(command.argv[0]).parent_path().string() + ":/usr/bin:/bin";
    command.env["GITHUB_STEP_SUMMARY"] = root() / "step-summary";
    command.argv = {"sh", "-ec", script};
    command.folder = root();
    return run(command, "", hang_limit);
  }

 private:
  TempDir folder_;
};

Value job_value(const std::string& file, const Words& keys) {
  Value value = parse_yaml(read_file(fs::path(example_folder) / file), file);
  for (const std::string& key : keys) {
    value = Value(Table(value, file).at(key));
  }
  return value;
}

std::string github_step(const std::string& name) {
  for (const Value& step :
       job_value(".github/workflows/fabric.yml", {"jobs", "gate", "steps"}).as_list()) {
    const Table table(step, "a step");
    if (table.find("name") != nullptr && table.at("name").text == name) {
      return table.at("run").text;
    }
  }
  throw std::out_of_range("no step is named " + name);
}

void expect_valid_result(const fs::path& folder) {
  EXPECT_THAT(schema_errors(closed_schema(shipped_schema("result")),
                            {json::parse(read_file(folder / "result.json"))}),
              Each(IsEmpty()));
}

TEST(CiExample, PassesAGoodChangeAndNamesTheLeafThatABadOneLeftWithOnePath) {
  const ExampleRepository repository;
  const fs::path results = repository.root() / "results/change";
  ASSERT_EQ(job_value(".gitlab-ci.yml", {"fabric", "script"}).items.back().text,
            github_step("Gate"));
  const fs::path junit =
      repository.root() /
      job_value(".gitlab-ci.yml", {"fabric", "artifacts", "reports", "junit"}).text;

  const Finished good = repository.shell("patch -p1 <changes/faster-timers.patch\n" +
                                         github_step("Gate") + "\n" + github_step("Summary"));
  ASSERT_EQ(good.status, 0) << good.out << good.err;
  EXPECT_THAT(read_file(results / "frr/leaf-a1.conf"), HasSubstr("timers 1 3"));
  EXPECT_EQ(xpath(read_file(junit), "count(//testcase[system-out])"), "2");
  EXPECT_EQ(xpath(read_file(junit), "count(//failure | //error | //skipped)"), "0");
  EXPECT_THAT(read_file(repository.root() / "step-summary"),
              AllOf(StartsWith("## ✅ Passed"), HasSubstr("longer than in results/target")));
  expect_valid_result(results);
  const std::string good_result = read_file(results / "result.json");

  // The baseline is the very file that this run replaces.
  const std::string rerun =
      "railyard run gate.toml --frr-configs frr -o results/change --baseline results/change "
      "--expect 'case=spine-down min_busbw=30GB/s'";
  const Finished bad =
      repository.shell("patch -p1 <changes/single-path.patch; ./generate frr; " + rerun);
  ASSERT_EQ(bad.status, 1) << bad.out << bad.err;
  const json outcome =
      named(json::parse(read_file(results / "result.json")).at("cases"), "baseline");
  EXPECT_EQ(outcome.at("health").at("pings"), 12);
  EXPECT_THAT(outcome.at("health").at("pings_lost"), IsEmpty());
  EXPECT_THAT(outcome.at("health").at("bgp_sessions_down"), IsEmpty());
  EXPECT_EQ(outcome.at("findings").at(0).at("nodes"), json{"leaf-a2"});
  const std::string blame = "leaf-a2 uses too few of its equal paths";
  for (const std::string& report :
       {bad.out, xpath(read_file(junit), "//testcase[@name='baseline']/failure"),
        read_file(results / "summary.md")}) {
    EXPECT_THAT(report, AllOf(HasSubstr(blame), HasSubstr("frr/leaf-a2.conf:35:"),
                              HasSubstr("expected at least 32 GB/s"),
                              HasSubstr("% longer than the earlier run's"),
                              HasSubstr("12 of 12 pings answered")));
  }
  EXPECT_THAT(xpath(read_file(junit), "//testcase[@name='baseline']/failure/@message"),
              HasSubstr(blame));
  EXPECT_THAT(xpath(read_file(junit), "//testcase[@name='spine-down']/failure/@message"),
              HasSubstr("expected at least 30 GB/s"));
  expect_valid_result(results);
  EXPECT_EQ(read_file(results / "result.previous.json"), good_result);

  const Finished retried = repository.shell(rerun);
  EXPECT_EQ(retried.status, 2);
  EXPECT_THAT(retried.err,
              AllOf(HasSubstr("hide a regression"), HasSubstr("result.previous.json")));
}

TEST(CiExample, EachSwitchFindsRoutesThatDependOnOneSpine) {
  const ExampleRepository repository;
  const Finished finished = repository.shell(R"(./generate frr
cat >>frr/leaf-a2.conf <<END

ip prefix-list UPLINK permit 10.1.224.2/32
ip prefix-list HOSTS permit 10.1.0.0/17 le 31
route-map UPLINK permit 10
 match ip address prefix-list UPLINK
route-map HOSTS permit 10
 match ip address prefix-list HOSTS
router bgp 65002
 bgp conditional-advertisement timer 5
 address-family ipv4
  neighbor fabric advertise-map HOSTS exist-map UPLINK
END
sed '/^.baseline/,$d; s/2MiB/64KiB/' gate.toml >small.toml
railyard run small.toml --frr-configs frr --each-switch --expect max_findings=0 -o out --json)");
  ASSERT_EQ(finished.status, 1) << finished.err;
  const json cases = json::parse(finished.out).at("cases");
  EXPECT_EQ(named(cases, "baseline").at("passed"), true);
  EXPECT_EQ(named(cases, "spine-a1-down").at("passed"), true);
  EXPECT_EQ(named(cases, "spine-a2-down").at("passed"), false);
  EXPECT_THAT(read_file(repository.root() / "out/summary.md"),
              testing::ContainsRegex("frr/leaf-a2.conf:[0-9]+:.* neighbor fabric advertise-map"));
  expect_valid_result(repository.root() / "out");
}

TEST(GateOnOwnLab, AFilterThatKeepsItFromConvergingIsNamedWithItsLine) {
  const TempDir folder;
  folder.write("daemons", "bgpd=yes\n");
  const auto config = [&](int own, const std::string& more) {
    folder.write(fmt::format("r{}.conf", own), fmt::format(R"(log file /etc/frr/frr.log
ip prefix-list wanted permit 10.20.11.0/24
interface eth1
 ip address 10.20.{0}.1/24
interface eth2
 ip address 10.20.9.{0}/30
router bgp 6460{0}
 no bgp ebgp-requires-policy
 neighbor 10.20.9.{1} remote-as 6460{1}
 network 10.20.{0}.0/24
{2}
)",
                                                           own, 3 - own, more));
  };
  config(1, " neighbor 10.9.9.9 password secret");
  config(2, " neighbor 10.20.9.1 prefix-list wanted in");
  folder.write("lab.clab.yml", R"(name: filter
topology:
  defaults: { kind: linux, image: "railyard-node:latest" }
  nodes:
    r1: { binds: ["daemons:/etc/frr/daemons", "r1.conf:/etc/frr/frr.conf"] }
    r2: { binds: ["daemons:/etc/frr/daemons", "r2.conf:/etc/frr/frr.conf"] }
    n1: { exec: [ip addr add 10.20.1.5/24 dev eth1, ip route replace default via 10.20.1.1] }
    n2: { exec: [ip addr add 10.20.2.5/24 dev eth1, ip route replace default via 10.20.2.1] }
  links:
    - endpoints: ["n1:eth1", "r1:eth1"]
    - endpoints: ["n2:eth1", "r2:eth1"]
    - endpoints: ["r1:eth2", "r2:eth2"]
)");
  const json result = run_scenario_file(folder.write("s.toml", R"(fabric = "lab.clab.yml"
hosts = ["n1", "n2"]
workload = [{ name = "ring", collective = "all_reduce", size = "64KiB" }])"),
                                        1);
  ASSERT_EQ(result.at("findings").size(), 1) << result.at("error");
  EXPECT_EQ(result["findings"][0].at("config"), R"({"node": "r2", "file": "r2.conf", "line": 2,
      "text": "ip prefix-list wanted permit 10.20.11.0/24"})"_json);
  EXPECT_THAT(result.at("error").get<std::string>(),
              AllOf(HasSubstr("r2's prefix list wanted rejects 10.20.1.0/24"),
                    HasSubstr("r1.conf:11: neighbor 10.9.9.9 password secret (Specify remote-as"),
                    Not(HasSubstr("frr.log"))));
}

/// Its folder holds an earlier run's green files.
class AfterAGreenRun : public testing::Test {
 protected:
  AfterAGreenRun() {
    folder_.write("out/result.json", green_result_);
    folder_.write("out/junit.xml", "<testsuites/>");
    folder_.write("out/summary.md", "Passed");
  }

  [[nodiscard]] Words run_with(const Words& more) const {
    Words words{"run", scenario_, "-o", output_};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  void expect_red_files(const std::string& why) const {
    const std::string xml = read_file(output_ / "junit.xml");
    EXPECT_THAT(xpath(xml, "//error[@type='cut_short']/@message"), HasSubstr(why));
    EXPECT_EQ(xpath(xml, "//testcase[skipped]/@name"), "baseline");
    EXPECT_THAT(read_file(output_ / "summary.md"), AllOf(StartsWith("## ❌"), HasSubstr(why)));
    EXPECT_EQ(json::parse(read_file(output_ / "result.json")).at("passed"), false);
    EXPECT_EQ(read_file(output_ / "result.previous.json"), green_result_);
    expect_valid_result(output_);
  }

  TempDir folder_;
  std::string green_result_ = R"({"complete": true, "passed": true})";
  fs::path output_ = folder_.path() / "out";
  fs::path scenario_ =
      folder_.write("s.toml", "fabric = '" + shipped("topologies/two-hosts.toml") + R"('
workload = [{ name = "ring", collective = "all_reduce", size = "256KiB" }])");
};

TEST_F(AfterAGreenRun, ALabThatDoesNotConvergeLeavesRedFilesThatSayWhy) {
  folder_.write("frr/leaf-a1.conf", "hostname leaf-a1\n");
  const Finished finished = railyard(run_with({"--frr-configs", folder_.path() / "frr"}));
  EXPECT_EQ(finished.status, 1) << finished.err;
  expect_red_files("leaf-a1: no route to h1:r0a");
}

TEST_F(AfterAGreenRun, AKilledRunLeavesRedFiles) {
  for (const auto& [signal, why] : {std::pair(SIGKILL, "was killed"), {SIGTERM, "interrupted"}}) {
    const Fd err = make_memory_file();
    Process process(
        railyard_command(run_with({"--on", "hardware", "--launch", "sh -c 'exec sleep 600'"})),
        {.err = err.get()});
    ASSERT_TRUE(await_text(err, "running ring"));
    process.signal(signal);
    EXPECT_EQ(process.wait(hang_limit), 128 + signal);
    expect_red_files(why);
  }
}

TEST_F(AfterAGreenRun, ABadGateIsRefusedBeforeAnythingIsTouched) {
  for (const auto& [more, message] : std::vector<std::pair<Words, std::string>>{
           {{"--baseline", output_}, "no result of `railyard run`"},
           {{"--baseline", output_ / "absent.json"}, "absent.json"},
           {{"--baseline", ""}, "--baseline"},
           {{"--tolerance", "5%"}, "add --baseline"},
           {{"--baseline", output_, "--tolerance", "0.05"}, "not a percentage"},
           {{"--baseline", output_, "--tolerance=-1%"}, "from 0 to 1000"},
           {{"--expect", "max_slowdwn=2"}, R"(did you mean "max_slowdown")"}}) {
    const Finished finished = railyard(run_with(more));
    EXPECT_EQ(finished.status, 2) << message;
    EXPECT_THAT(finished.err, AllOf(HasSubstr(message), Not(HasSubstr(" s] "))));
    EXPECT_EQ(read_file(output_ / "result.json"), green_result_);
  }
}

}  // namespace
}  // namespace railyard
