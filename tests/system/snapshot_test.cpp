// Labs that resume from snapshots, and cases that run side by side.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "controller/lab/sandbox/qemu.hpp"
#include "tests/system/support.hpp"

namespace railyard {
namespace {

using testing::HasSubstr;
using testing::Not;

/// One cold run, whose cache the tests share.
class Snapshots : public testing::Test {
 protected:
  static Finished run_small(const Words& more = {}, const std::string& fabric_keys = "",
                            const std::string& limit = "") {
    static const std::string cache = cold_cache(folder());
    Words words{"run", small_scenario(folder(), fabric_keys), "-o", folder().path(), "--json"};
    words.insert(words.end(), more.begin(), more.end());
    Command command = railyard_command(words);
    command.env["XDG_CACHE_HOME"] = cache;
    command.env["RAILYARD_CACHE_LIMIT"] = limit;
    return run(command, "", hang_limit);
  }

  static const Finished& cold() {
    static const Finished finished = run_small({"--jobs", "1"});
    return finished;
  }

  static std::vector<fs::path> entries() {
    return {fs::directory_iterator(folder().path() / "cache/railyard/snapshots"), {}};
  }

  void SetUp() override { ASSERT_EQ(cold().status, 0) << cold().err; }

 private:
  static const TempDir& folder() {
    static const TempDir shared;
    return shared;
  }
};

TEST_F(Snapshots, AWarmRunOfCasesSideBySideGivesTheSameResult) {
  EXPECT_THAT(cold().err, HasSubstr("booting"));
  const json result = json::parse(cold().out);
  EXPECT_THAT(result["environment"]["frr"].get<std::string>(), testing::StartsWith("10."));
  EXPECT_NEAR(workload_of(result, "half", "ring")["slowdown"].get<double>(), 2, 0.05);
  EXPECT_NEAR(workload_of(result, "again", "ring")["slowdown"].get<double>(), 1, 0.005);
  const Finished warm = run_small({"--jobs", "4"});
  EXPECT_THAT(warm.err, Not(HasSubstr("booting")));
  EXPECT_EQ(differences(result, json::parse(warm.out)), Words{});
}

TEST_F(Snapshots, ADamagedEntryIsMadeAgainAndGivesTheSameResult) {
  for (const fs::path& entry : entries()) {
    ASSERT_EQ(pwrite(open_file(entry, O_WRONLY).get(), "damage", 6, 20 << 20), 6);
  }
  const Finished again = run_small();
  EXPECT_THAT(again.err, testing::AllOf(HasSubstr("is damaged"), HasSubstr("booting")));
  EXPECT_EQ(differences(json::parse(cold().out), json::parse(again.out)), Words{});
  EXPECT_THAT(run_small().err, Not(HasSubstr("booting")));
}

TEST_F(Snapshots, AChangedConfigurationStartsWithoutBootingAndTakesEffect) {
  const TempDir lab;
  ASSERT_EQ(railyard({"render", small_scenario(lab).parent_path() / "fabric.toml", "-o",
                      lab.path() / "lab"})
                .status,
            0);
  const Words with_configs{"--frr-configs", lab.path() / "configs"};
  // FRR 8 refused only the line with this address. FRR 10 would drop all the other addresses too.
  lab.write("configs/leaf-a1.conf", read_file(lab.path() / "lab/leaf-a1/frr.conf") +
                                        "interface lo\n ip address 127.0.0.2/8\n");
  const Finished same = run_small({with_configs[0], with_configs[1], "--allow-config-errors"});
  EXPECT_THAT(same.err, testing::AllOf(Not(HasSubstr("booting")), HasSubstr("FRR complained")));
  EXPECT_EQ(differences(json::parse(cold().out)["cases"], json::parse(same.out)["cases"]), Words{});

  // The snapshot that was just kept must not let the line through.
  const Finished strict = run_small(with_configs);
  EXPECT_EQ(strict.status, 1);
  EXPECT_THAT(strict.err, testing::ContainsRegex(
                              "leaf-a1.conf:[0-9]+: ip address 127.0.0.2/8 .invalid address"));

  lab.write("configs/leaf-a1.conf", "!\n");
  const Finished emptied = run_small(with_configs);
  EXPECT_EQ(emptied.status, 1);
  EXPECT_THAT(emptied.err,
              testing::AllOf(Not(HasSubstr("booting")), HasSubstr("did not converge")));
}

TEST_F(Snapshots, AnotherFabricStartsColdAndRunsEvenIfItCannotBeKept) {
  const auto before = entries();
  const Finished other = run_small({}, "mtu = 8000", "1MiB");
  EXPECT_EQ(other.status, 0) << other.err;
  EXPECT_THAT(other.err,
              testing::AllOf(HasSubstr("booting"), HasSubstr("raise RAILYARD_CACHE_LIMIT")));
  EXPECT_EQ(entries(), before);
}

TEST_F(Snapshots, TheWallClockUsesOneLabAndSaysWhetherItHasKvm) {
  const auto before = entries();
  // So slow that even an emulated processor has time to spare.
  const Finished finished = run_small({"--clock", "wall"}, "dilation = 100000");
  EXPECT_THAT(finished.err, testing::ContainsRegex("using KVM|without KVM"));
  const json result = json::parse(finished.out);
  EXPECT_EQ(result["environment"]["clock"], "wall");
  EXPECT_EQ(workload_of(result, "baseline", "ring")["status"], "ok");
  EXPECT_EQ(entries(), before);
}

TEST(Kvm, ADeviceThatOpensMustStillBootAKernel) {
  EXPECT_THAT(why_no_kvm("/absent/kvm"), HasSubstr("No such file"));
  if (!why_no_kvm().empty()) {
    EXPECT_THAT(why_no_kvm("/dev/null"), HasSubstr("a trial boot failed"));
  }
}

TEST_F(Snapshots, OptionsThatCannotHoldAreRefused) {
  for (const Words& words : {Words{"--jobs", "0"}, Words{"--jobs", "2", "--no-snapshot"},
                             Words{"--clock", "virtual", "--on", "host"}}) {
    const Finished finished = run_small(words);
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, HasSubstr(words[0]));
  }
  EXPECT_THAT(run_small({}, "", "lots").err, HasSubstr("RAILYARD_CACHE_LIMIT: "));
}

}  // namespace
}  // namespace railyard
