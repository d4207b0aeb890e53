#include "controller/system/output_files.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <future>
#include <map>

#include "common/errors.hpp"
#include "controller/experiment/result_files.hpp"
#include "controller/experiment/sweep/sweep_files.hpp"
#include "controller/system/fd.hpp"
#include "tests/support/temp_dir.hpp"

namespace railyard {
namespace {

class OutputFiles : public testing::Test {
 protected:
  using Contents = std::map<std::string, std::string>;

  [[nodiscard]] fs::path at(const std::string& name) const { return folder_.path() / name; }

  /// Returns every backup's content, by its path.
  [[nodiscard]] Contents backups() const {
    Contents all;
    for (const auto& entry : fs::recursive_directory_iterator(folder_.path())) {
      if (entry.path().parent_path().filename() == backup_folder_name) {
        all[entry.path().lexically_relative(folder_.path())] = read_file(entry.path());
      }
    }
    return all;
  }

  TempDir folder_;
};

TEST_F(OutputFiles, RailyardsOwnFilesNeedNoBackup) {
  for (const char* content : {"one", "two", "three", "one"}) {
    write_output(at("deep/a b"), content);
  }
  move_output(at("deep/a b"), at("deep/c"));
  write_output(at("deep/c"), "four");
  fs::rename(at("deep"), at("moved"));
  remove_output(at("moved"));
  EXPECT_TRUE(fs::is_empty(folder_.path()));
}

TEST_F(OutputFiles, ForeignAndEditedFilesAreKeptAndNoBackupIsReplaced) {
  testing::internal::CaptureStderr();
  write_output(folder_.write("a", "mine"), "new");
  write_output(folder_.write("a", "edited"), "new");
  remove_output(folder_.write("a", "edited again"));
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::AllOf(testing::HasSubstr(".railyard-backup/a, because there is no record"),
                             testing::HasSubstr(".railyard-backup/a.1, because it has changed")));
  EXPECT_EQ(backups(), (Contents{{".railyard-backup/a", "mine"},
                                 {".railyard-backup/a.1", "edited"},
                                 {".railyard-backup/a.2", "edited again"}}));
}

TEST_F(OutputFiles, AnUnrecordedFileWithTheSameContentIsAdopted) {
  folder_.write(output_record_name, "damaged\n");
  write_output(folder_.write("a", "same"), "same");
  write_output(at("a"), "other");
  EXPECT_EQ(backups(), Contents{});
}

TEST_F(OutputFiles, ALinkIsKeptAndItsTargetLeftAlone) {
  folder_.write("target", "mine");
  fs::create_symlink("target", at("a"));
  write_output(at("a"), "new");
  EXPECT_EQ(read_file(at("target")), "mine");
  EXPECT_EQ(read_file(at("a")), "new");
  EXPECT_TRUE(fs::equivalent(at(".railyard-backup/a"), at("target")));
}

TEST_F(OutputFiles, WhatCannotBeKeptIsNotReplaced) {
  folder_.write("folder/inside", "mine");
  EXPECT_THROW(write_output(at("folder"), "new"), MachineError);
  ASSERT_EQ(mkfifo(at("pipe").c_str(), 0600), 0);
  EXPECT_THROW(write_output(at("pipe"), "new"), MachineError);
  folder_.write(backup_folder_name, "a file in the way");
  EXPECT_THROW(write_output(folder_.write("a", "mine"), "new"), MachineError);
  EXPECT_THROW(remove_output(at("a")), MachineError);
  EXPECT_EQ(read_file(at("a")), "mine");
  EXPECT_EQ(read_file(at("folder/inside")), "mine");
}

TEST_F(OutputFiles, AReadOnlyFolderKeepsItsFiles) {
  if (geteuid() == 0) {
    GTEST_SKIP() << "root can write to any folder";
  }
  folder_.write("locked/a", "mine");
  fs::permissions(at("locked"), fs::perms::owner_read | fs::perms::owner_exec);
  EXPECT_THROW(write_output(at("locked/a"), "new"), MachineError);
  fs::permissions(at("locked"), fs::perms::owner_all);
  EXPECT_EQ(read_file(at("locked/a")), "mine");
}

TEST_F(OutputFiles, WritersThatShareAFolderMakeNoBackups) {
  const auto write_often = [&](const std::string& name) {
    for (int round = 0; round < 50; ++round) {
      write_output(at("shared"), name + std::to_string(round));
      write_output(at(name), std::to_string(round));
    }
  };
  auto other = std::async(std::launch::async, write_often, "b");
  write_often("a");
  other.get();
  EXPECT_EQ(backups(), Contents{});
}

TEST_F(OutputFiles, AStreamKeepsAForeignFileAndWritesToADevice) {
  folder_.write("a.pcap", "mine");
  for (const char* content : {"first capture", "second"}) {
    write_all(OutputStream(at("a.pcap")).descriptor(), content);
  }
  EXPECT_EQ(read_file(at("a.pcap")), "second");
  EXPECT_EQ(backups(), (Contents{{".railyard-backup/a.pcap", "mine"}}));
  EXPECT_TRUE(write_all(OutputStream("/dev/null").descriptor(), "gone"));
}

TEST_F(OutputFiles, ARunKeepsTheUsersFilesAndItsLastResult) {
  const std::string complete = R"({"complete": true})";
  folder_.write("summary.md", "my notes");
  folder_.write("result.previous.json", "my baseline");
  for (int run = 0; run < 3; ++run) {
    write_output(at("result.json"), complete + std::string(run, ' '));
    retire_result_files(folder_.path(), "");
  }
  EXPECT_EQ(read_file(at("result.previous.json")), complete + "  ");
  EXPECT_EQ(backups(), (Contents{{".railyard-backup/result.previous.json", "my baseline"},
                                 {".railyard-backup/summary.md", "my notes"}}));
  folder_.write("junit.xml/inside", "mine");
  EXPECT_THROW(retire_result_files(folder_.path(), ""), InputError);
}

TEST_F(OutputFiles, ASweepKeepsNotesAmongItsPointsHoweverOftenItRuns) {
  folder_.write("points/1/notes.txt", "mine");
  for (int run = 0; run < 4; ++run) {
    write_output(at("sweep.json"), R"({"complete": true})");
    write_output(at("points/1/result.json"), std::to_string(run));
    retire_sweep_files(folder_.path());
  }
  EXPECT_FALSE(fs::exists(at("points")));
  EXPECT_EQ(read_file(at("sweep.previous/points/1/result.json")), "3");
  EXPECT_EQ(backups(), (Contents{{"sweep.previous/points/1/.railyard-backup/notes.txt", "mine"}}));
}

}  // namespace
}  // namespace railyard
