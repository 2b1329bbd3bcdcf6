#include "server/analysis/diff/edits.h"

#include <filesystem>
#include <fstream>
#include <random>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "server/analysis/diff/edit_search.h"

namespace fabscope::testing {
namespace {

using diff::Symbols;

Symbols RandomSymbols(std::mt19937_64& random, size_t count, int kinds) {
  Symbols symbols(count);
  for (int32_t& symbol : symbols) symbol = static_cast<int32_t>(random() % kinds);
  return symbols;
}

Symbols Edited(std::mt19937_64& random, Symbols symbols, int edits, int kinds) {
  for (int i = 0; i < edits; ++i) {
    const auto at = symbols.begin() + static_cast<ptrdiff_t>(random() % symbols.size());
    if (random() % 2 == 0) {
      symbols.erase(at);
    } else {
      symbols.insert(at, static_cast<int32_t>(random() % kinds));
    }
  }
  return symbols;
}

size_t CommonLengthByTable(const Symbols& a, const Symbols& b) {
  std::vector<std::vector<size_t>> table(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = 0; j < b.size(); ++j) {
      table[i + 1][j + 1] =
          a[i] == b[j] ? table[i][j] + 1 : std::max(table[i][j + 1], table[i + 1][j]);
    }
  }
  return table.back().back();
}

size_t EditsByGnuDiff(const Symbols& a, const Symbols& b) {
  const std::string stem = fmt::format("{}fabscope-edits-{}", ::testing::TempDir(), getpid());
  std::ofstream(stem + ".a") << fmt::format("{}\n", fmt::join(a, "\n"));
  std::ofstream(stem + ".b") << fmt::format("{}\n", fmt::join(b, "\n"));
  EXPECT_EQ(
      std::system(
          fmt::format("diff --minimal '{0}.a' '{0}.b' | grep -c '^[<>]' >'{0}.n'", stem).c_str()),
      0);
  size_t edits = 0;
  std::ifstream(stem + ".n") >> edits;
  for (const char* ending : {".a", ".b", ".n"}) std::filesystem::remove(stem + ending);
  return edits;
}

bool AreRisingAndEqual(const std::vector<diff::Match>& matches, const Symbols& a,
                       const Symbols& b) {
  diff::Match last{-1, -1};
  return std::ranges::all_of(matches, [&](const diff::Match& match) {
    const diff::Match before = std::exchange(last, match);
    return match.base > before.base && match.candidate > before.candidate &&
           a.at(match.base) == b.at(match.candidate);
  });
}

TEST(EditsTest, ShortSequencesGetALongestCommonSubsequence) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    const Symbols a = RandomSymbols(random, random() % 30, 1 + round % 6);
    const Symbols b = RandomSymbols(random, random() % 30, 1 + round % 5);
    const diff::Edits edits = diff::FindEdits(a, b);
    ASSERT_TRUE(edits.minimal && AreRisingAndEqual(edits.matches, a, b)) << round;
    ASSERT_EQ(edits.matches.size(), CommonLengthByTable(a, b)) << round;
    ASSERT_TRUE(AreRisingAndEqual(diff::SearchQuickly(a, b), a, b)) << round;
  }
}

TEST(EditsTest, PlantedEditsUpToTheCapCountAsGnuDiffCountsThem) {
  std::mt19937_64 random(2);
  for (const auto& [kinds, planted] : {std::pair(2, 300), {5, 1000}, {200, 4096}}) {
    const Symbols a = RandomSymbols(random, 40'000, kinds);
    const Symbols b = Edited(random, a, planted, kinds);
    const diff::Edits edits = diff::FindEdits(a, b);
    EXPECT_TRUE(edits.minimal && AreRisingAndEqual(edits.matches, a, b));
    EXPECT_EQ(a.size() + b.size() - 2 * edits.matches.size(), EditsByGnuDiff(a, b));
  }
}

TEST(EditsTest, MoreOfTheSameStaysMinimalFarPastTheCap) {
  std::mt19937_64 random(3);
  const Symbols a = RandomSymbols(random, 20'000, 50);
  Symbols b;
  for (const int32_t symbol : a) b.insert(b.end(), {symbol, static_cast<int32_t>(random() % 50)});
  const diff::Edits edits = diff::FindEdits(a, b);
  EXPECT_TRUE(edits.minimal);
  EXPECT_EQ(edits.matches.size(), a.size());
}

TEST(EditsTest, PastTheCapTheFallbackFindsNearlyThePlantedEditsAndBridgesBlocks) {
  std::mt19937_64 random(4);
  for (const int kinds : {4, 200}) {
    const Symbols a = RandomSymbols(random, 200'000, kinds);
    Symbols b = Edited(random, a, 10'000, kinds);
    const Symbols block = RandomSymbols(random, 5000, kinds);
    b.erase(b.begin() + 150'000, b.begin() + 155'000);
    b.insert(b.begin() + 50'000, block.begin(), block.end());
    const diff::Edits edits = diff::FindEdits(a, b);
    EXPECT_FALSE(edits.minimal);
    EXPECT_TRUE(AreRisingAndEqual(edits.matches, a, b));
    EXPECT_LE(a.size() + b.size() - 2 * edits.matches.size(), 20'000 * 1.05) << kinds;
    EXPECT_EQ(diff::FindEdits(b, a).matches.size(), edits.matches.size());
  }
}

}  // namespace
}  // namespace fabscope::testing
