#include "controller/lab/launch/case_pool.hpp"

#include <gtest/gtest.h>

namespace railyard {
namespace {

/// The case "stuck" never ends by itself, and "broken" throws.
CaseObservation pretend_to_run(const std::string& title, const CaseRequest& /*request*/) {
  if (title == "stuck") {
    wait_readable(-1, std::nullopt);
  }
  if (title == "broken") {
    throw MachineError("it broke");
  }
  return {.not_healed = title};
}

TEST(CasePool, ACaseThatIsStuckHoldsUpNeitherTheOthersNorTheEnd) {
  CasePool pool(pretend_to_run, 2);
  const auto stuck = pool.submit("stuck", {});
  const auto broken = pool.submit("broken", {});
  const auto fine = pool.submit("fine", {});
  EXPECT_EQ(pool.first_ready({stuck, fine}), 1);
  EXPECT_EQ(pool.first_ready({stuck, broken, fine}), 2);
  EXPECT_EQ(pool.take(fine).not_healed, "fine");
  EXPECT_THROW(pool.take(broken), MachineError);
}

}  // namespace
}  // namespace railyard
