#include <random>

#include <gtest/gtest.h>

#include "server/analysis/history/run_table.h"
#include "server/analysis/history/status.h"

namespace fabscope::history {
namespace {

TEST(ParetoFrontTest, ItIsWhatComparingEveryPairGives) {
  std::mt19937 random(7);
  for (size_t round = 0; round < 200; ++round) {
    std::vector<std::vector<double>> points(random() % 30, std::vector<double>(1 + round % 4));
    for (std::vector<double>& point : points)
      std::ranges::generate(point, [&] { return random() % 5; });
    std::vector<size_t> expected;
    for (size_t i = 0; i < points.size(); ++i) {
      const bool is_beaten = std::ranges::any_of(points, [&](const std::vector<double>& other) {
        int better = 0;
        for (size_t axis = 0; axis < other.size(); ++axis) {
          if (other[axis] > points[i][axis]) return false;
          better += other[axis] < points[i][axis] ? 1 : 0;
        }
        return better > 0;
      });
      if (!is_beaten) expected.push_back(i);
    }
    ASSERT_EQ(ParetoFront(points), expected) << round;
  }
}

TEST(DueTimeTest, AWeekendIsNoDelayAndOneJobIsNoRhythm) {
  constexpr int64_t kDay = 86'400;
  std::vector<int64_t> nightly;
  std::vector<int64_t> weekdays;
  std::vector<int64_t> one_job;
  for (int64_t day = 0; day <= 18; ++day) {
    nightly.push_back(day * kDay);
    if (day % 7 < 5) weekdays.push_back(day * kDay);
    one_job.push_back(day * 60);
  }
  EXPECT_EQ(DueTime(nightly, {}), 19.5 * kDay);
  EXPECT_EQ(DueTime(weekdays, {}), 22.5 * kDay);
  EXPECT_EQ(DueTime(one_job, {}), std::nullopt);
  v1::Policy policy;
  policy.set_overdue_hours(0);
  EXPECT_EQ(DueTime(nightly, policy), std::nullopt);
}

}  // namespace
}  // namespace fabscope::history
