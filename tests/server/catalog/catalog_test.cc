#include "server/catalog/catalog.h"

#include <fstream>
#include <set>
#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/enum_words.h"
#include "present/figures.h"

namespace fabscope::testing {
namespace {

std::vector<std::string> LinesOfFixture(const std::string& name) {
  std::ifstream file(FABSCOPE_SOURCE_DIR "/tests/fixtures/" + name);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with('#')) lines.push_back(line);
  }
  return lines;
}

std::string FixtureLineOf(const std::string& name) {
  constexpr std::array kNoisePercent = {0, 5, 10, 25};
  const catalog::MetricKind kind = catalog::KindOfMetric(name, v1::SOURCE_REPORTED);
  const bool adds_calls =
      kind.work == catalog::Work::kCalls || kind.work == catalog::Work::kWorkGroups;
  return fmt::format("{} {} {} {} {} {} {}", name, WordOf(kind.better), kind.gated ? "gated" : "-",
                     kNoisePercent.at(static_cast<size_t>(kind.noise)),
                     static_cast<int>(kind.diff_rank),
                     kind.lead ? std::to_string(static_cast<int>(*kind.lead)) : "-",
                     adds_calls ? kind.calls.count : "-");
}

TEST(CatalogTest, EveryMetricIsTreatedAsInTheFirstRelease) {
  const std::vector<std::string> lines = LinesOfFixture("metric_kinds.txt");
  ASSERT_EQ(lines.size(), 97);
  for (const std::string& line : lines) {
    const std::string name = line.substr(0, line.find(' '));
    EXPECT_NE(catalog::FindMetric(name), nullptr) << name;
    EXPECT_EQ(FixtureLineOf(name), line);
  }
}

TEST(CatalogTest, TablesKeepTheirOrder) {
  std::string ids;
  for (const catalog::TableKind* kind : catalog::TableKinds()) ids += std::string(kind->id) + " ";
  EXPECT_EQ(
      ids,
      "wall_time active_window kernels top_kernels dpu compute_units cu_stalls kernel_functions "
      "host_transfers top_writes top_reads kernel_transfers top_kernel_transfers streams tiles "
      "tile_steady fifo_waits tile_functions inferences layers "
      "tile_stalls tile_events opencl_api_calls low_overhead_api_calls native_api_calls "
      "hal_api_calls user_ranges user_events devices power counters ");
}

TEST(CatalogTest, EachMetricIsDeclaredOnceAndRefersOnlyToDeclaredOnes) {
  std::set<std::string_view> names;
  const auto expect_declared = [](std::string_view name) {
    EXPECT_TRUE(name.empty() || catalog::FindMetric(name) != nullptr) << name;
  };
  for (const catalog::Section* section : catalog::Sections()) {
    for (const catalog::MetricGroup& group : section->metric_groups) {
      for (const std::string_view name :
           {group.calls.count, group.calls.mean, group.calls.least, group.calls.greatest})
        expect_declared(name);
      for (const catalog::MetricDeclaration& metric : group.metrics) {
        EXPECT_TRUE(names.insert(metric.name).second) << metric.name;
        expect_declared(metric.without_overlap);
      }
    }
  }
}

TEST(CatalogTest, SpellingCountsOnlyForTheUsersOwnMetrics) {
  EXPECT_EQ(catalog::KindOfMetric("frame_ms", v1::SOURCE_REPORTED).better, v1::BETTER_NEITHER);
  EXPECT_EQ(catalog::KindOfMetric("frame_ms", v1::SOURCE_USER).better, v1::BETTER_LOWER);
  for (const auto& [name, unit] : {std::pair("frame_ms", "ms"),
                                   {"link_mb_s", "MB/s"},
                                   {"build_s", "s"},
                                   {"link_gb_s", ""},
                                   {"score", ""},
                                   {"cu.clock_mhz", "MHz"},
                                   {"wns_ns", "ns"}})
    EXPECT_EQ(catalog::KindOfMetric(name, v1::SOURCE_USER).unit, unit) << name;
}

// The page's tests read the same file.
TEST(FiguresTest, DurationsReadAsOnThePage) {
  const std::vector<std::string> lines = LinesOfFixture("durations.txt");
  ASSERT_FALSE(lines.empty());
  for (const std::string& line : lines) {
    double ticks = 0;
    std::string unit;
    std::string text;
    std::istringstream fields(line);
    std::getline(fields >> ticks >> unit >> std::ws, text);
    EXPECT_EQ(DurationText(ticks, unit == "ns" ? v1::TIME_UNIT_NANOSECONDS : v1::TIME_UNIT_CYCLES),
              text);
  }
}

}  // namespace
}  // namespace fabscope::testing
