#include "server/model/loop_names.h"

#include <random>

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace fabscope::build {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::IsSubsetOf;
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

TEST(LoopNamesTest, ALoopThatIsDeletedOrInsertedChangesNoOther) {
  const MarkedLoops three = {
      {LoopAt(10, 1), {1, 64}}, {LoopAt(20, 2), {1, 64}}, {LoopAt(30, 3), {4, 64}}};
  const MarkedLoops two = {{LoopAt(10, 1), {1, 64}}, {LoopAt(20, 2), {4, 64}}};
  EXPECT_THAT(MatchLoops(three, two).later_names,
              ElementsAre(Pair(LoopAt(10, 1), LoopAt(10, 1)), Pair(LoopAt(30, 3), LoopAt(20, 2))));
  EXPECT_THAT(MatchLoops(two, three).later_names,
              ElementsAre(Pair(LoopAt(10, 1), LoopAt(10, 1)), Pair(LoopAt(20, 2), LoopAt(30, 3))));
}

TEST(LoopNamesTest, ALoopThatMayBeNewOrWorseIsLeftOpen) {
  const MarkedLoops earlier = {{LoopAt(10, 1), {1, 64}}};
  const std::vector<std::pair<MarkedLoops, std::string>> cases = {
      {{{LoopAt(10, 1), {1, 64}}, {LoopAt(20, 2), {4, 64}}}, LoopAt(20, 2)},
      {{{LoopAt(10, 1), {1, 32}}, {LoopAt(20, 2), {4, 64}}}, LoopAt(20, 2)},
      {{{LoopAt(90, 2), {9, 3}}}, LoopAt(90, 2)},
      {{{"f/labelled", {4, 64}}}, "f/labelled"}};
  for (const auto& [later, open] : cases)
    EXPECT_THAT(MatchLoops(earlier, later).possible_origins, Contains(Pair(open, LoopAt(10, 1))));
  EXPECT_THAT(MatchLoops({{"f/Loop 1", {1, 64}}}, {{"f/Loop 1", {2, 64}}, {"f/Loop 2", {4, 64}}})
                  .possible_origins,
              ElementsAre(Pair("f/Loop 1", "f/Loop 1"), Pair("f/Loop 2", "f/Loop 1")));
}

TEST(LoopNamesTest, ALoopIsFollowedOutOfItsOwnModule) {
  const LoopMatch match = MatchLoops({{LoopAt(16, 1), {1, 64}}, {"g_Pipeline_rows/rows", {1, 8}}},
                                     {{"f/VITIS_LOOP_10_1", {4, 64}}, {"g/rows", {2, 9}}});
  EXPECT_THAT(match.later_names, ElementsAre(Pair(LoopAt(16, 1), "f/VITIS_LOOP_10_1"),
                                             Pair("g_Pipeline_rows/rows", "g/rows")));
}

TEST(LoopNamesTest, ANewOuterLoopIsNotTheLoopThatGotALabelInsideIt) {
  const LoopMatch match =
      MatchLoops({{LoopAt(22, 1), {1, 512}}},
                 {{"f/VITIS_LOOP_7_1", {.trip_count = 512}}, {"f_Pipeline_row/row", {1, 512}}});
  EXPECT_THAT(match.later_names, ElementsAre(Pair(LoopAt(22, 1), "f_Pipeline_row/row")));
}

TEST(LoopNamesTest, ALoopThatMayHaveLostItsPipelineIsInDoubt) {
  const MarkedLoops earlier = {{LoopAt(10, 1), {1, 64}}};
  const LoopMarks serial{.trip_count = 64};
  EXPECT_THAT(MatchLoops(earlier, {{"f/labelled", serial}}).may_be_worse,
              ElementsAre("f/labelled"));
  EXPECT_THAT(MatchLoops(earlier, {{LoopAt(10, 1), {1, 16}}, {LoopAt(20, 2), serial}}).may_be_worse,
              ElementsAre(LoopAt(20, 2)));
  EXPECT_THAT(MatchLoops(earlier, {{LoopAt(8, 1), serial}, {LoopAt(10, 2), {1, 64}}}).may_be_worse,
              IsEmpty());
}

TEST(LoopNamesTest, NoRiseIsReadIntoLoopsThatMovedOrShrank) {
  const MarkedLoops earlier = {{LoopAt(10, 1), {1, 64}}, {LoopAt(20, 2), {4, 128}}};
  const std::vector<MarkedLoops> edits = {
      {{LoopAt(11, 1), {1, 32}}, {LoopAt(21, 2), {4, 64}}, {LoopAt(31, 3), {1, 8}}},
      {{LoopAt(10, 1), {4, 128}}, {LoopAt(30, 2), {1, 16}}},
      {{LoopAt(10, 1), {4, 128}}, {LoopAt(20, 2), {1, 64}}}};
  for (const MarkedLoops& later : edits) {
    const LoopMatch match = MatchLoops(earlier, later);
    EXPECT_EQ(later.at(match.later_names.at(LoopAt(20, 2))).ii, 4);
    for (const auto& [name, later_name] : match.later_names)
      EXPECT_EQ(earlier.at(name).ii, later.at(later_name).ii);
    EXPECT_THAT(match.may_be_worse, IsEmpty());
  }
}

TEST(LoopNamesTest, LoopsKeepTheirPlacesWhenOnlyLinesAndTripsChange) {
  const LoopMatch match =
      MatchLoops({{LoopAt(10, 1), {1, 64}}, {LoopAt(20, 2), {1, 32}}, {"g/same", {}}},
                 {{LoopAt(12, 1), {1, 128}}, {LoopAt(22, 2), {1, 64}}, {"g/same", {}}});
  EXPECT_THAT(match.later_names,
              ElementsAre(Pair(LoopAt(10, 1), LoopAt(12, 1)), Pair(LoopAt(20, 2), LoopAt(22, 2)),
                          Pair("g/same", "g/same")));
}

// Every pair must be true, and every other loop must at least be left open.
void ExpectNoWrongPair(const LoopMatch& match, const std::map<std::string, std::string>& truth) {
  EXPECT_THAT(match.later_names, IsSubsetOf(truth));
  for (const auto& [name, later_name] : truth)
    EXPECT_TRUE(match.later_names.contains(name) || match.possible_origins.contains(later_name));
}

// The synthetic edit adds a loop anywhere, and changes every II. The trips tell who is who.
TEST(LoopNamesTest, LoopsWithTripsOfTheirOwnAreFollowedThroughAnInsertionAndARemoval) {
  std::mt19937 random(1);
  const auto up_to = [&random](int most) { return 1 + static_cast<int>(random() % most); };
  int wholly_followed = 0;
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
    SCOPED_TRACE(round);
    ExpectNoWrongPair(MatchLoops(fewer, more), forth);
    ExpectNoWrongPair(MatchLoops(more, fewer), back);
    wholly_followed += MatchLoops(fewer, more).later_names == forth ? 1 : 0;
  }
  // Only where the new loop takes the name and the II of an old one is there doubt.
  EXPECT_GT(wholly_followed, 375);
}

}  // namespace
}  // namespace fabscope::build
