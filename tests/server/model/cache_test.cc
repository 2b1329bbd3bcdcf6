#include "server/model/cache.h"

#include <gtest/gtest.h>

namespace fabscope::testing {
namespace {

constexpr size_t kMegabyte = 1 << 20;

std::string KeptOf(Cache& cache, std::string_view keys) {
  std::string kept;
  for (const char key : keys) {
    if (cache.Find<int>({key}) != nullptr) kept += key;
  }
  return kept;
}

TEST(CacheTest, TheLongestUnusedGoesFirst) {
  Cache cache(5 * kMegabyte);
  for (const char* key : {"a", "b", "c", "d"}) cache.Put(key, std::make_shared<int>(), kMegabyte);
  EXPECT_EQ(KeptOf(cache, "a"), "a");
  cache.Put("e", std::make_shared<int>(), kMegabyte);
  EXPECT_EQ(KeptOf(cache, "abcde"), "acde");
}

TEST(CacheTest, ThreeLargeEntriesStayBesideTheRestWhileInUse) {
  Cache cache(kMegabyte);
  cache.Put("s", std::make_shared<int>(), 1);
  for (const char* key : {"a", "b", "c", "d"})
    cache.Put(key, std::make_shared<int>(), 9 * kMegabyte);
  EXPECT_EQ(KeptOf(cache, "abcds"), "bcds");
  const Cache::Time now = std::chrono::steady_clock::now();
  EXPECT_EQ(KeptOf(cache, "c"), "c");
  cache.DropUnusedSince(now);
  EXPECT_EQ(KeptOf(cache, "abcd"), "c");
}

TEST(CacheTest, WhatIsTakenOrReplacedFreesItsRoom) {
  Cache cache(5 * kMegabyte);
  for (const char* key : {"a", "b", "c"}) cache.Put(key, std::make_shared<int>(), kMegabyte);
  for (int value = 0; value < 9; ++value) cache.Put("d", std::make_shared<int>(value), kMegabyte);
  EXPECT_EQ(cache.Find<double>("d"), nullptr);
  EXPECT_EQ(*cache.Take<int>("d"), 8);
  cache.Put("e", std::make_shared<int>(), kMegabyte);
  EXPECT_EQ(KeptOf(cache, "abcde"), "abce");
}

}  // namespace
}  // namespace fabscope::testing
