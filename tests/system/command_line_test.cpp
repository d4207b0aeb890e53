// What the program says and does before any lab starts.
#include <gmock/gmock.h>

#include "tests/system/support.hpp"

namespace railyard {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

void expect_bad_input(const Words& arguments, const Words& parts) {
  const Finished finished = railyard(arguments);
  EXPECT_EQ(finished.status, 2) << finished.err;
  EXPECT_EQ(finished.out, "");
  EXPECT_THAT(finished.err, Not(HasSubstr("booting")));
  for (const auto& part : parts) {
    EXPECT_THAT(finished.err, HasSubstr(part));
  }
}

TEST(CommandLine, HelpHasExamplesAndTheVersionIsPlain) {
  EXPECT_THAT(railyard({"--help"}).out, AllOf(HasSubstr("Examples:"), HasSubstr("Exit codes")));
  EXPECT_THAT(railyard({"run", "--help"}).out, HasSubstr("railyard run demo"));
  EXPECT_EQ(railyard({"--version"}).out, "railyard " RAILYARD_VERSION "\n");
}

TEST(CommandLine, MistakesGetTheNearestName) {
  expect_bad_input({"rendr"}, {"did you mean \"render\"?"});
  expect_bad_input({"run", "configs/scenarios/demo.toml", "--on", "hots"},
                   {"did you mean \"host\"?"});
  expect_bad_input({"run", "configs/scenarios/demo.toml", "--launch", "mpirun"}, {"--on hardware"});
  expect_bad_input({"run", "configs/scenarios/demo.toml", "-o", "/dev/null/results"},
                   {"/dev/null/results"});
  expect_bad_input({"up", "topologies/two-hosts.toml", "--lab", "../escape"},
                   {"cannot name a lab"});
  expect_bad_input({"exec", "h1"}, {"after --"});
  expect_bad_input({"status"}, {"railyard up"});
}

TEST(CommandLine, BadScenariosAreRefusedBeforeAnythingStarts) {
  const TempDir folder;
  const auto refuse = [&](const std::string& lines, const Words& parts) {
    const std::string head = "fabric = '" + shipped("topologies/dual-plane.toml") +
                             "'\n[[workload]]\nname = 'w'\ncollective = 'all_reduce'\n";
    expect_bad_input({"run", folder.write("s.toml", head + lines), "-o", folder.path()}, parts);
  };
  refuse("size = '4MiB'\niteratons = 2\n", {"s.toml:6:", "\"iterations\""});
  refuse("size = '4MiB'\nqps = 'four'\n", {"s.toml:6:", "qps"});
  refuse("size = '900TiB'\n", {"s.toml:5:"});
  refuse("size = '4MiB'\n[[case]]\nname = 'c'\nfaults = [{ kind = 'down', link = 'h9:r0a' }]\n",
         {"s.toml:8:", "h9:r0a", "h8"});
  expect_bad_input({"render", folder.write("f.toml", "name = 'f'\nhosts = 8\nspines = 0\n"), "-o",
                    folder.path()},
                   {"f.toml:3:", "spine"});
}

TEST(CommandLine, RenderWritesTheShippedLab) {
  const TempDir folder;
  const json rendered =
      railyard_json({"render", "topologies/dual-plane.toml", "-o", folder.path()});
  EXPECT_EQ(rendered["name"], "dual-plane");
  EXPECT_EQ(run({{"diff", "-r", "-x", ".railyard-written", folder.path(), "topologies/dual-plane"}})
                .status,
            0);
}

TEST(CommandLine, DoctorGivesARemedyForWhatIsMissing) {
  EXPECT_EQ(railyard_json({"doctor"})["ready"], true);
  Command without_qemu = railyard_command({"doctor"});
  without_qemu.env["PATH"] = "/nonexistent";
  const Finished finished = run(without_qemu);
  EXPECT_EQ(finished.status, 3);
  EXPECT_THAT(finished.out, HasSubstr("apt-get install qemu-system-x86"));
}

}  // namespace
}  // namespace railyard
