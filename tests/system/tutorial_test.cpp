// Follows docs/tutorial.md as a reader would: runs each of its commands in one scratch folder, and
// compares the exit status and the output with what the page shows.
#include <gmock/gmock.h>

#include "tests/support/lab_blocks.hpp"
#include "tests/system/lab_text.hpp"

namespace railyard {
namespace {

TEST(Tutorial, EveryCommandPrintsWhatThePageShows) {
  const std::string page = "docs/tutorial.md";
  const std::vector<LabBlock> blocks = lab_blocks(read_file(page));
  ASSERT_FALSE(blocks.empty()) << page << " has no commands";

  const StudentShell shell;
  for (const LabBlock& block : blocks) {
    SCOPED_TRACE(page + ":" + std::to_string(block.line) + "\n" + block.script);
    ASSERT_FALSE(block.manual) << "every command of the tutorial must be tested";
    const Finished finished = shell.type(block.script);
    // Later steps build on this one, so a wrong status ends the test.
    ASSERT_EQ(finished.status, block.status) << finished.out;
    EXPECT_THAT(unmatched_lines(block.expected, finished.out), testing::IsEmpty()) << finished.out;
  }
}

}  // namespace
}  // namespace railyard
