#include "server/model/loop_names.h"

#include <random>

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace fabscope::build {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

std::string LoopAt(int line, int ordinal) {
  return fmt::format("f_Pipeline_VITIS_LOOP_{0}_{1}/VITIS_LOOP_{0}_{1}", line, ordinal);
}

TEST(LoopNamesTest, ANewLoopThatTakesAnOldNameIsToldByItsTrips) {
  const LoopMatch match =
      MatchLoops({{LoopAt(10, 1), {1, 64}}}, {{LoopAt(10, 1), {4, 8}}, {LoopAt(15, 2), {2, 64}}});
  EXPECT_THAT(match.later_names, ElementsAre(Pair(LoopAt(10, 1), LoopAt(15, 2))));
  EXPECT_THAT(match.possible_origins, IsEmpty());
}

TEST(LoopNamesTest, LoopsOfEqualTripsAreToldByTheirDistance) {
  const LoopMatch match =
      MatchLoops({{LoopAt(10, 1), {1, 64}}, {LoopAt(20, 2), {1, 64}}},
                 {{LoopAt(8, 1), {1, 64}}, {LoopAt(15, 2), {1, 64}}, {LoopAt(25, 3), {4, 64}}});
  EXPECT_THAT(match.later_names,
              ElementsAre(Pair(LoopAt(10, 1), LoopAt(15, 2)), Pair(LoopAt(20, 2), LoopAt(25, 3))));
}

TEST(LoopNamesTest, ALoopThatIsUnchangedStaysItselfWhenOneIsAddedBelow) {
  const LoopMatch match =
      MatchLoops({{LoopAt(10, 1), {1, 64}}}, {{LoopAt(10, 1), {1, 64}}, {LoopAt(20, 2), {4, 64}}});
  EXPECT_THAT(match.later_names, ElementsAre(Pair(LoopAt(10, 1), LoopAt(10, 1))));
}

TEST(LoopNamesTest, NothingIsPairedWhereEitherLoopCouldBeTheOldOne) {
  const LoopMatch match =
      MatchLoops({{"f/Loop 1", {1, 64}}}, {{"f/Loop 1", {1, 64}}, {"f/Loop 2", {4, 64}}});
  EXPECT_THAT(match.later_names, IsEmpty());
  EXPECT_THAT(match.possible_origins,
              ElementsAre(Pair("f/Loop 1", "f/Loop 1"), Pair("f/Loop 2", "f/Loop 1")));
}

TEST(LoopNamesTest, LoopsKeepTheirPlacesWhenOnlyLinesAndTripsChange) {
  const LoopMatch match =
      MatchLoops({{LoopAt(10, 1), {1, 64}}, {LoopAt(20, 2), {1, 32}}, {"g/same", {}}},
                 {{LoopAt(12, 1), {1, 128}}, {LoopAt(22, 2), {1, 64}}, {"g/same", {}}});
  EXPECT_THAT(match.later_names,
              ElementsAre(Pair(LoopAt(10, 1), LoopAt(12, 1)), Pair(LoopAt(20, 2), LoopAt(22, 2)),
                          Pair("g/same", "g/same")));
}

// The synthetic edit adds a loop anywhere, and changes every II. The trips tell who is who.
TEST(LoopNamesTest, LoopsWithTripsOfTheirOwnAreFollowedThroughAnInsertionAndARemoval) {
  std::mt19937 random(1);
  const auto up_to = [&random](int most) { return 1 + static_cast<int>(random() % most); };
  for (int round = 0; round < 500; ++round) {
    const int count = up_to(8);
    const int inserted = up_to(count + 1);
    const int inserted_lines = up_to(9);
    MarkedLoops fewer;
    MarkedLoops more;
    std::map<std::string, std::string> forth;
    std::map<std::string, std::string> back;
    for (int ordinal = 1, line = 5; ordinal <= count + 1; ++ordinal, line += 2 + up_to(6)) {
      if (ordinal == inserted) more[LoopAt(line, ordinal)] = {up_to(4), 1000};
      if (ordinal > count) break;
      const std::string name = LoopAt(line, ordinal);
      const std::string moved =
          ordinal < inserted ? name : LoopAt(line + inserted_lines, ordinal + 1);
      fewer[name] = {up_to(4), ordinal};
      more[moved] = {up_to(4), ordinal};
      forth[name] = moved;
      back[moved] = name;
    }
    ASSERT_EQ(MatchLoops(fewer, more).later_names, forth) << round;
    ASSERT_EQ(MatchLoops(more, fewer).later_names, back) << round;
  }
}

}  // namespace
}  // namespace fabscope::build
