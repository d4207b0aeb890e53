#include "controller/lab/launch/second_try.hpp"

#include <gtest/gtest.h>

namespace railyard {
namespace {

/// Gives the number of the first try that does not fail.
template <typename Mishap>
int try_that_succeeds(int failures) {
  int tries = 0;
  return with_second_try("case", [&] {
    if (++tries <= failures) {
      throw Mishap("lost");
    }
    return tries;
  });
}

TEST(SecondTry, FollowsOnePanicAndNothingElse) {
  EXPECT_EQ(try_that_succeeds<GuestPanic>(0), 1);
  EXPECT_EQ(try_that_succeeds<GuestPanic>(1), 2);
  EXPECT_THROW(try_that_succeeds<GuestPanic>(2), GuestPanic);
  EXPECT_THROW(try_that_succeeds<MachineError>(1), MachineError);
}

}  // namespace
}  // namespace railyard
