// Usage: system-tests [FILE] [GoogleTest flags]. With FILE, such as demo_test.cpp, only its tests
// run.
#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  testing::InitGoogleTest(&argc, argv);
  const testing::UnitTest& all = *testing::UnitTest::GetInstance();
  if (argc > 1) {
    std::string filter;
    for (int i = 0; i < all.total_test_suite_count(); ++i) {
      const testing::TestSuite& suite = *all.GetTestSuite(i);
      if (std::filesystem::path(suite.GetTestInfo(0)->file()).filename() == argv[1]) {
        filter += std::string(suite.name()) + ".*:";
      }
    }
    GTEST_FLAG_SET(filter, filter.empty() ? "-*" : filter);
  }
  const int status = RUN_ALL_TESTS();
  return all.test_to_run_count() == 0 ? 1 : status;
}
