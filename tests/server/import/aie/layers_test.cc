// Synthetic layer timelines of the Ryzen AI software.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/status.h"
#include "tests/support/span_rows.h"

namespace fabscope::testing {
namespace {

constexpr int64_t kSubgraphKey = 77;

int64_t LayerRecordId(int64_t kind, int64_t key, int64_t index) {
  return kind << 20 | key << 10 | index;
}

// Inferences of one subgraph whose layers take so many cycles, with 10 between any two records.
std::vector<std::string> LayerRecords(const std::vector<int64_t>& cycles, int inferences) {
  std::vector<std::string> records;
  int64_t now = 5'000'000'000;
  const auto add = [&](int64_t id, int64_t after = 10) {
    now += after;
    records.push_back(fmt::format(R"({{"id": {}, "cycle": {}}})", id, now));
  };
  for (int inference = 0; inference < inferences; ++inference) {
    add(LayerRecordId(10, 0, 0));
    add(LayerRecordId(1, 400, kSubgraphKey));
    for (int64_t i = 0; i < std::ssize(cycles); ++i) {
      add(LayerRecordId(3, kSubgraphKey, i));
      add(LayerRecordId(2, kSubgraphKey, i), cycles[i]);
    }
    add(LayerRecordId(0, 400, kSubgraphKey));
    add(LayerRecordId(11, 0, 0));
  }
  return records;
}

// Each layer is named after its operation.
Files LayerFiles(const std::vector<std::string>& records,
                 const std::vector<std::string>& operations) {
  std::vector<std::string> events;
  events.reserve(operations.size());
  for (int64_t i = 0; i < std::ssize(operations); ++i) {
    events.push_back(fmt::format(
        R"({{"id": {0}, "name": "{1}", "op_type": "{1}", "start": true, "type": "layer"}})",
        LayerRecordId(3, kSubgraphKey, i), operations[i]));
  }
  return {
      {"record_timer_ts.json",
       fmt::format(R"({{"header": {{}}, "record_timer_ts": [{}]}})", fmt::join(records, ","))},
      {"dpu_timestamp_info.json", fmt::format(R"({{"events": [{}]}})", fmt::join(events, ","))}};
}

TEST(LayersTest, NamesAreShiftedOnlyIfBothSignsAreThere) {
  const std::vector<std::string> records = LayerRecords({1000, 3000}, 3);
  const auto cycles_of_conv = [&](const std::vector<std::string>& operations, int64_t shifts) {
    const MemoryRun run(LayerFiles(records, operations));
    EXPECT_EQ(run.Diagnostics()["shifted_names"], shifts);
    EXPECT_EQ(run.Metric("layer.calls", "conv", v1::SOURCE_TRACE), 3);
    return run.Metric("layer.p50_cycles", "conv", v1::SOURCE_TRACE);
  };
  EXPECT_EQ(cycles_of_conv({"upload", "conv", "pool"}, 1), 1000);
  EXPECT_EQ(cycles_of_conv({"upload", "conv"}, 0), 3000);
  EXPECT_EQ(cycles_of_conv({"pool", "conv", "add"}, 0), 3000);
}

TEST(LayersTest, ARingThatWrappedIsPutInOrder) {
  std::vector<std::string> records = LayerRecords({1000, 3000}, 4);
  records.erase(records.begin(), records.begin() + 3);
  std::ranges::rotate(records, records.end() - 3);
  const MemoryRun run(LayerFiles(records, {"conv", "pool"}));
  EXPECT_EQ(run.Diagnostics(), (std::map<std::string, int64_t>{{"wrapped_ring", 1}}));
  EXPECT_EQ(Figure(run.traced(), "inferences", "inference", "calls"), 3);
  EXPECT_EQ(run.Metric("inference.p50_cycles", "inference", v1::SOURCE_TRACE), 4050);
  EXPECT_EQ(Figure(run.traced(), "layers", "pool", "share_pct"), 75);
}

TEST(LayersTest, ADiffGoesByMediansWhateverTheNumberOfInferences) {
  const MemoryRun base(LayerFiles(LayerRecords({1000, 3000}, 12), {"conv", "pool"}));
  const MemoryRun slower(LayerFiles(LayerRecords({2000, 3000}, 4), {"conv", "pool"}));
  const v1::Diff diff = DiffOf(base, slower).value();
  EXPECT_THAT(diff.findings(0).text(), ::testing::StartsWith("An inference takes 25 % longer"));
  EXPECT_THAT(diff.findings(1).text(),
              ::testing::StartsWith("The layer conv takes 2 times as long"));
  const MemoryRun longer(LayerFiles(LayerRecords({1000, 3000}, 30), {"conv", "pool"}));
  const v1::Diff same = DiffOf(base, longer).value();
  EXPECT_EQ(std::ranges::count(same.findings(), v1::EFFECT_REGRESSION, &v1::Finding::effect), 0);
}

TEST(LayersTest, TwoTimelinesAreTwoRuns) {
  Files files = LayerFiles(LayerRecords({1000}, 1), {"conv"});
  files["record_timer_ts_1.json"] = LayerFiles(LayerRecords({7}, 1), {})["record_timer_ts.json"];
  EXPECT_EQ(ReasonOf(MemoryRun(files).status()), v1::ERROR_REASON_SEVERAL_RUNS);
  v1::ArrayOptions options;
  options.set_trace("record_timer_ts_1.json");
  options.set_clock_mhz(1000);
  EXPECT_DOUBLE_EQ(
      Figure(MemoryRun(files, {}, 1 << 20, options).traced(), "layers", "conv", "p50_us"), 0.007);
}

}  // namespace
}  // namespace fabscope::testing
