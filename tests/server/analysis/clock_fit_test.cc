#include <random>

#include <gtest/gtest.h>

#include "server/analysis/summary/device_figures.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

struct SkewedRun {
  MemoryRun run;
  std::vector<NamedSpan> true_executions;
};

// Executions of 3 ms are enqueued every `period`. The device writes `offset + time / rate`.
SkewedRun ImportSkewed(int64_t offset, int64_t rate, int64_t period, Files files = {}) {
  std::mt19937_64 random(9);
  std::string host;
  std::string device;
  std::vector<NamedSpan> executions;
  for (int64_t i = 0, free = 0; i < 100; ++i) {
    const int64_t enqueued = 100 * kMs + i * period;
    const int64_t start = std::max(enqueued + 20'000, free);
    free = start + 3 * kMs;
    executions.push_back({"vadd", start, free});
    host += Events(4 * i + 1, enqueued, free + 20'000 + static_cast<int64_t>(random() % 30'000), 6,
                   "KERNEL_ENQUEUE,3,4,1,0");
    device += Events(4 * i + 3, offset + start / rate, offset + free / rate, 1, "KERNEL,3,5");
  }
  files.insert({{"o.csv", OpenClTrace(host).Text()}, {"d.csv", DeviceTrace(device).Text()}});
  return {MemoryRun(files), executions};
}

TEST(ClockFitTest, FindsAPlantedOffsetAndRate) {
  // The short period builds a queue, in which any rate from 0.7 to 2 would fit.
  for (const auto& [rate, period] : {std::pair(1, 5 * kMs), {2, 5 * kMs}, {2, 2 * kMs}}) {
    const auto [run, truth] = ImportSkewed(290 * kMs, rate, period);
    const std::vector<NamedSpan> executions = run.Spans("Executions");
    ASSERT_EQ(executions.size(), truth.size());
    for (size_t i = 0; i < truth.size(); ++i) {
      ASSERT_LE(std::abs(executions[i].start - truth[i].start), 30'000) << rate << " " << period;
      ASSERT_LE(std::abs(executions[i].end - truth[i].end), 30'000);
    }
    EXPECT_TRUE(run.Diagnostics().contains("clock_offset"));
    EXPECT_EQ(run.Diagnostics().contains("clock_rate"), rate != 1);
    EXPECT_NEAR(run.Metric("cu.uncorrected_ms", "vadd_1", v1::SOURCE_TRACE), 300.0 / rate, 0.001);
  }
}

TEST(ClockFitTest, TheCountersOfASlowClockStandForLongerTimes) {
  const std::string units =
      "Compute Unit Utilization\nDevice,Compute Unit,Kernel,Number Of Calls,Total Time "
      "(ms),\ncard-0,vadd_1,vadd,100,150,\n";
  const auto [run, truth] = ImportSkewed(0, 2, 5 * kMs, {{"summary.csv", SummaryCsv(units)}});
  EXPECT_NEAR(DeviceFigures(run.profile(), run.traced()).counter_scale, 2, 0.001);
}

TEST(ClockFitTest, AClockThatFitsIsLeftAlone) {
  const auto [run, truth] = ImportSkewed(0, 1, 5 * kMs);
  EXPECT_EQ(run.Spans("Executions"), truth);
  EXPECT_TRUE(run.Diagnostics().empty());
}

}  // namespace
}  // namespace fabscope::testing
