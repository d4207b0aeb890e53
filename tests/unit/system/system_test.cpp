#include <gmock/gmock.h>

#include "common/errors.hpp"
#include "controller/system/netlink.hpp"
#include "controller/system/process.hpp"
#include "controller/system/unix_socket.hpp"
#include "tests/support/temp_dir.hpp"

namespace railyard {
namespace {

using testing::HasSubstr;

TEST(Process, PassesOnArgumentsStreamsAndStatus) {
  const Finished finished =
      run({.argv = {"sh", "-c", R"(cat; echo "$1 $WHO" >&2; exit 5)", "sh", "$(a b)"},
           .env = {{"WHO", "me"}}},
          "in");
  EXPECT_EQ(finished.status, 5);
  EXPECT_EQ(finished.out, "in");
  EXPECT_EQ(finished.err, "$(a b) me\n");
}

TEST(Process, IsKilledAtItsDeadline) {
  EXPECT_THAT(run({{"sleep", "1000"}}, "", Seconds{0.01}).err, HasSubstr("killed"));
}

TEST(Process, AMissingProgramIsNamed) {
  EXPECT_THAT([] { run({{"no-such-program"}}); },
              testing::ThrowsMessage<MachineError>(HasSubstr("no-such-program: No such file")));
}

TEST(Files, AFailedWriteLeavesNoDraft) {
  const TempDir folder;
  folder.write("result/inside", "kept");
  EXPECT_THROW(write_file(folder.path() / "result", "new"), MachineError);
  EXPECT_EQ(read_file(folder.path() / "result/inside"), "kept");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(UnixSocket, WorksUnderALongPath) {
  const TempDir folder;
  const fs::path socket = folder.write(fs::path(std::string(200, 'x')) / "socket", "");
  EXPECT_FALSE(connect_to(socket));
  const Fd listener = listen_at(socket);
  EXPECT_TRUE(connect_to(socket));
}

TEST(Netlink, PrefixesCoverAddressesOfTheirFamily) {
  EXPECT_TRUE(prefix_covers("10.1.0.2/31", "10.1.0.3"));
  EXPECT_FALSE(prefix_covers("10.1.0.2/31", "10.1.0.4"));
  EXPECT_TRUE(prefix_covers("fd00::2/127", "fd00::3"));
  EXPECT_TRUE(prefix_covers("fd00::3/128", "fd00::3"));
  EXPECT_FALSE(prefix_covers("0.0.0.0/0", "fd00::3"));
}

}  // namespace
}  // namespace railyard
