// What commands without a lab do to files that are already in their output's place.
#include <gmock/gmock.h>

#include "tests/system/support.hpp"

namespace railyard {
namespace {

TEST(Backups, RenderKeepsAnEditedConfigOnce) {
  const TempDir folder;
  const Words render{"render", "topologies/dual-plane.toml", "-o", folder.path()};
  ASSERT_EQ(railyard(render).status, 0);
  folder.write("leaf-a1/frr.conf", "my policy");
  const Finished second = railyard(render);
  EXPECT_EQ(second.status, 0);
  EXPECT_THAT(second.err, testing::HasSubstr("leaf-a1/.railyard-backup/frr.conf"));
  EXPECT_EQ(railyard(render).err, "");
  EXPECT_EQ(read_file(folder.path() / "leaf-a1/.railyard-backup/frr.conf"), "my policy");
  EXPECT_FALSE(fs::exists(folder.path() / ".railyard-backup"));
}

TEST(Backups, PlanKeepsAnEditedFabricAndStillRefusesAForeignFile) {
  const TempDir folder;
  const fs::path file = folder.path() / "pod.toml";
  const Words plan{"plan",     "fabric",  "--gpus", "64", "--platform",
                   "hgx-h100", "--radix", "64",     "-o", file};
  ASSERT_EQ(railyard(plan).status, 0);
  const std::string edited = read_file(file) + "# mine\n";
  folder.write("pod.toml", edited);
  EXPECT_EQ(railyard(plan).status, 0);
  EXPECT_EQ(read_file(folder.path() / ".railyard-backup/pod.toml"), edited);
  folder.write("pod.toml", "mine");
  EXPECT_EQ(railyard(plan).status, 2);
  EXPECT_EQ(read_file(file), "mine");
}

}  // namespace
}  // namespace railyard
