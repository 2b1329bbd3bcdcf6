#include "server/analysis/diff/iteration_alignment.h"

#include <gmock/gmock.h>

namespace fabscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

// The durations of the pairs. Each list is one iteration's stalls, and iterations last 1000 cycles.
std::vector<std::pair<int64_t, int64_t>> PairsOfIterations(
    const diff::Both<std::vector<std::vector<int64_t>>>& iterations) {
  diff::Both<diff::Lane> lanes;
  diff::Both<std::vector<int64_t>> starts;
  for (const diff::Side side : diff::kSides) {
    for (const std::vector<int64_t>& stalls : iterations[side]) {
      int64_t time = starts[side].emplace_back(1000 * std::ssize(starts[side]));
      for (const int64_t cycles : stalls) {
        lanes[side].push_back({.start = time, .duration = cycles});
        time += cycles + 5;
      }
    }
  }
  const diff::Alignment alignment = diff::AlignByIterations(lanes, starts);
  std::vector<std::pair<int64_t, int64_t>> pairs;
  pairs.reserve(alignment.matches.size());
  for (const diff::Match& match : alignment.matches) {
    pairs.emplace_back(lanes[diff::kBase][match.base].duration,
                       lanes[diff::kCandidate][match.candidate].duration);
  }
  return pairs;
}

TEST(IterationAlignmentTest, RealWaitsFindEachOtherWithinTheirIteration) {
  EXPECT_THAT(PairsOfIterations({{{{1, 370, 1}, {200}}, {{1, 1, 376}, {210}, {220}}}}),
              ElementsAre(Pair(1, 1), Pair(370, 376), Pair(200, 210)));
}

TEST(IterationAlignmentTest, ALockThatIsNowContendedIsSlowerAndNotNew) {
  EXPECT_THAT(PairsOfIterations({{{{1, 1}}, {{1, 300}}}}), ElementsAre(Pair(1, 1), Pair(1, 300)));
}

}  // namespace
}  // namespace fabscope::testing
