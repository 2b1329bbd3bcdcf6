#include "base/read_ahead.h"

#include <gmock/gmock.h>

namespace fabscope::testing {
namespace {

TEST(ReadAheadTest, SeveralThreadsKeepTheOrderUpToTheFirstError) {
  const auto make = [](size_t index, size_t& item) {
    // Later ones are done sooner.
    std::this_thread::sleep_for(std::chrono::milliseconds(3 - index % 3));
    item = index;
    return index < 7 ? absl::OkStatus() : absl::DataLossError(std::to_string(index));
  };
  std::vector<size_t> followed;
  ReadAhead<size_t> items(20, 4, make, 3, [&](size_t item) { followed.push_back(item); });
  for (size_t index = 0; index < 7; ++index) EXPECT_EQ(*items.Next().value(), index);
  EXPECT_EQ(items.Next().status(), absl::DataLossError("7"));
  EXPECT_THAT(followed, ::testing::ElementsAre(0, 1, 2, 3, 4, 5, 6));
}

}  // namespace
}  // namespace fabscope::testing
