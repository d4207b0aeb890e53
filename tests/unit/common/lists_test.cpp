#include "common/lists.hpp"

#include <gmock/gmock.h>

#include <map>

namespace railyard {
namespace {

TEST(Lists, AddOnceKeepsTheFirstPlaceOfARepeatedItem) {
  std::vector<int> list;
  for (const int item : {2, 1, 2}) {
    add_once(list, item);
  }
  EXPECT_THAT(list, testing::ElementsAre(2, 1));
}

TEST(Lists, ValueOrFallsBackOnlyForAMissingKey) {
  const std::map<std::string, int> map{{"a", 0}};
  EXPECT_EQ(value_or(map, "a", 7), 0);
  EXPECT_EQ(value_or(map, "b", 7), 7);
}

}  // namespace
}  // namespace railyard
