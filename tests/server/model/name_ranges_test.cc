#include "server/model/name_ranges.h"

#include <random>
#include <set>

#include <gtest/gtest.h>

namespace fabscope::testing {
namespace {

TEST(NameRangesTest, NoNameIsMissedAndFewAreToldExactly) {
  std::mt19937 random(1);
  constexpr size_t kNames = 600;
  for (int round = 0; round < 100; ++round) {
    SpanColumns spans;
    std::set<size_t> present;
    const size_t step = 1 + random() % 5;
    for (size_t count = 1 + random() % (round % 2 == 0 ? 60 : 900); spans.size() < count;)
      spans.Add({.name = static_cast<NameId>(*present.insert(random() % 120 * step).first)});
    stored::v1::ChunkInfo chunk;
    SetNameRanges(spans, chunk);
    EXPECT_LE(chunk.name_ranges_size(), 128);
    for (size_t name = 0; name < kNames; ++name) {
      std::vector<bool> names(kNames);
      names[name] = true;
      if (present.contains(name) || present.size() <= 64) {
        ASSERT_EQ(MayHoldName(chunk, names, true), present.contains(name)) << round << ' ' << name;
      }
    }
  }
}

TEST(NameRangesTest, AChunkOfTheFirstReleaseMayHoldAny) {
  EXPECT_TRUE(MayHoldName({}, {false, true}, true));
  EXPECT_TRUE(MayHoldName({}, {false, true}, false));
}

}  // namespace
}  // namespace fabscope::testing
