#include "controller/lab/sandbox/snapshot_cache.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "tests/support/temp_dir.hpp"

namespace railyard {
namespace {

constexpr Machine small_machine{.memory = 8_MiB};

/// With 1 MiB of `letter` between two holes.
Snapshot snapshot_of(char letter) {
  Snapshot snapshot{small_machine, make_memory_file(), std::string("state of ") + letter};
  EXPECT_EQ(ftruncate(snapshot.memory.get(), 8 << 20), 0);
  lseek(snapshot.memory.get(), 2 << 20, SEEK_SET);
  write_all(snapshot.memory.get(), std::string(1 << 20, letter));
  return snapshot;
}

class SnapshotCacheTest : public testing::Test {
 protected:
  Snapshot keep(char letter) {
    Snapshot snapshot = snapshot_of(letter);
    cache.keep({letter}, snapshot);
    return snapshot;
  }
  bool has(char letter) { return cache.find({letter}, small_machine).has_value(); }

  TempDir folder;
  SnapshotCache cache{folder.path(), 2560_KiB};
};

TEST_F(SnapshotCacheTest, GivesBackWhatItKeptAlsoFromACopyWithoutHoles) {
  EXPECT_FALSE(has('a'));
  keep('a');
  folder.write("a", read_file(folder.path() / "a"));
  const Snapshot found = cache.find("a", small_machine).value();
  EXPECT_EQ(found.state, "state of a");
  EXPECT_TRUE(
      read_memory_file(found.memory).starts_with(read_memory_file(snapshot_of('a').memory)));
}

TEST_F(SnapshotCacheTest, NoticesDamageAnywhere) {
  for (const off_t offset : {0, 2 << 20, 5 << 20, 8 << 20, (8 << 20) + 35, 9 << 20}) {
    keep('a');
    ASSERT_EQ(pwrite(open_file(folder.path() / "a", O_WRONLY).get(), "!", 1, offset), 1);
    EXPECT_FALSE(has('a')) << offset;
    EXPECT_TRUE(fs::is_empty(folder.path()));
  }
  for (const int size : {0, 3 << 20, (8 << 20) + 33}) {
    keep('a');
    fs::resize_file(folder.path() / "a", size);
    EXPECT_FALSE(has('a')) << size;
  }
  keep('a');
  fs::rename(folder.path() / "a", folder.path() / "b");
  EXPECT_FALSE(has('b'));
}

TEST_F(SnapshotCacheTest, RemovesWhatWasUsedLongestAgoAndItsUsersKeepIt) {
  keep('a');
  const Snapshot in_use = keep('b');
  for (const auto& [name, hours] : {std::pair("a", 2), {"b", 1}}) {
    fs::last_write_time(folder.path() / name,
                        fs::file_time_type::clock::now() - std::chrono::hours(hours));
  }
  EXPECT_TRUE(has('a'));
  folder.write("abandoned.1.part", "half");
  keep('c');
  EXPECT_THAT(std::vector<fs::path>(fs::directory_iterator(folder.path()), {}),
              testing::UnorderedElementsAre(folder.path() / "a", folder.path() / "c"));
  EXPECT_EQ(read_memory_file(in_use.memory).at(2 << 20), 'b');
}

}  // namespace
}  // namespace railyard
