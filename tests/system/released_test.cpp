// What users stored with a released version must open whole in every later one. Each folder of
// tests/released is named for the commit of a release, and holds files which that release wrote.
#include <gmock/gmock.h>

#include "common/text.hpp"
#include "tests/system/support.hpp"

namespace railyard {
namespace {

using testing::ContainsRegex;
using testing::IsEmpty;

Words releases() {
  Words commits;
  for (const auto& entry : fs::directory_iterator("tests/released")) {
    commits.push_back(entry.path().filename());
  }
  return commits;
}

fs::path kept(const std::string& commit, const std::string& file) {
  return fs::absolute(fs::path("tests/released") / commit / file);
}

/// The keys of `old` that `current` lacks, as JSON pointers. Of a list, the first item is compared.
Words lost_keys(const json& old, const json& current, const std::string& path = "") {
  if (old.is_array() && !old.empty() && current.is_array() && !current.empty()) {
    return lost_keys(old.front(), current.front(), path + "/0");
  }
  Words lost;
  if (old.is_object()) {
    for (const auto& [key, value] : old.items()) {
      const std::string inner = (path + '/').append(key);
      const Words more =
          current.contains(key) ? lost_keys(value, current.at(key), inner) : Words{inner};
      lost.insert(lost.end(), more.begin(), more.end());
    }
  }
  return lost;
}

TEST(Released, AResultIsABaselineAndKeepsEveryKey) {
  for (const std::string& commit : releases()) {
    SCOPED_TRACE(commit);
    const fs::path old_file = kept(commit, "run/result.json");
    const json old = json::parse(read_file(old_file));
    const json current =
        run_scenario_file(kept(commit, "scenario.toml"), 0, {"--baseline", old_file});
    EXPECT_EQ(current.at("passed"), true);
    EXPECT_THAT(lost_keys(old, current), IsEmpty());
    for (const json& outcome : old.at("cases")) {
      EXPECT_THAT(lost_keys(outcome, named(current.at("cases"), outcome.at("name"))), IsEmpty());
    }

    const TempDir folder;
    const json compared =
        railyard_json({"compare", old_file, folder.write("result.json", current.dump())});
    ASSERT_EQ(compared.at("cases").size(), old.at("cases").size());
    for (const json& outcome : compared.at("cases")) {
      EXPECT_NEAR(outcome.at("workloads").at(0).at("time_ratio").get<double>(), 1, 0.05);
    }
  }
}

TEST(Released, AResultGivesTheSameReportsForCi) {
  for (const std::string& commit : releases()) {
    const TempDir output;
    const Finished reported = railyard({"report", kept(commit, "run"), "-o", output.path()});
    EXPECT_EQ(reported.status, 0) << commit << reported.err;
    for (const std::string name : {"junit.xml", "summary.md"}) {
      EXPECT_EQ(read_file(output.path() / name), read_file(kept(commit, "run") / name)) << commit;
    }
  }
}

TEST(Released, ShardsMergeToTheSameColumnsAndFigures) {
  for (const std::string& commit : releases()) {
    SCOPED_TRACE(commit);
    const TempDir output;
    const Finished merged =
        railyard({"merge", kept(commit, "shards"), "--csv", "-o", output.path()});
    EXPECT_EQ(merged.status, 0) << merged.err;
    EXPECT_EQ(merged.out, read_file(kept(commit, "merged.csv")));
  }
}

TEST(Released, ASavedCheckStillPasses) {
  for (const std::string& commit : releases()) {
    SCOPED_TRACE(commit);
    const UpLab lab("released", {kept(commit, "fabric.toml")});
    ASSERT_EQ(lab.started.status, 0) << lab.started.err;
    const Finished checked = railyard(lab.on({"check", "--baseline", kept(commit, "check.json")}));
    EXPECT_EQ(checked.status, 0) << checked.out << checked.err;
  }
}

TEST(Released, EveryCommandKeepsItsFlags) {
  for (const std::string& commit : releases()) {
    for (const std::string& line : split(read_file(kept(commit, "flags.txt")), '\n')) {
      const Words words = split(line, ' ');
      const Finished help = railyard({words.front(), "--help"});
      EXPECT_EQ(help.status, 0) << words.front();
      for (auto flag = words.begin() + 1; flag != words.end(); ++flag) {
        EXPECT_THAT(help.out, ContainsRegex(*flag + "[^a-z-]")) << commit << ": " << words.front();
      }
    }
  }
}

/// The command that reads a shipped file without starting a lab; empty for other files.
Words reader_of(const fs::path& file, const fs::path& scratch) {
  const std::string folder = file.parent_path().filename();
  if (file.extension() != ".toml" || file.filename() == "lab.toml") {
    return {};
  }
  if (folder == "scenarios" || file.filename() == "gate.toml") {
    return {"plan", "scenario", file, "--seeds", "1"};
  }
  if (folder == "jobs") {
    return {"plan", "job", file, "--platform", "hgx-b300"};
  }
  if (folder == "platforms") {
    return {"plan", "fabric", "--hosts", "18", "--rate", "400G", "--platform", file};
  }
  if (folder == "topologies" || folder == "fabrics" || file.filename() == "fabric.toml") {
    return {"render", file, "-o", scratch / folder / file.stem()};
  }
  return {"qos", file};
}

TEST(Released, TheFilesThatAReleaseShippedAreStillRead) {
  for (const std::string& commit : releases()) {
    const TempDir folder;
    const Finished unpacked =
        run({{"bash", "-o", "pipefail", "-c",
              R"(git archive "$0" configs examples labs topologies | tar -x -C "$1")", commit,
              folder.path()}},
            {}, hang_limit);
    if (unpacked.status != 0) {
      GTEST_SKIP() << "this checkout lacks the history of " << commit << ": " << unpacked.err;
    }
    const TempDir scratch;
    int files = 0;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
      if (const Words command = reader_of(entry.path(), scratch.path()); !command.empty()) {
        const Finished finished = railyard(command);
        // `qos` exits with 1 where it has read a profile and found a weakness in it.
        EXPECT_LE(finished.status, command.front() == "qos" ? 1 : 0)
            << entry.path() << finished.err;
        ++files;
      }
    }
    EXPECT_GT(files, 70);
  }
}

}  // namespace
}  // namespace railyard
