// Synthetic time stamps, laid out as XRT's writer does.
#include "server/analysis/trace/host_axis.h"

#include <bit>

#include <gmock/gmock.h>

#include "server/model/clock.h"
#include "tests/support/memory_run.h"
#include "tests/support/trace_encoder.h"

namespace fabscope::testing {
namespace {

// A packet for each pair of the host's nanoseconds and the timer, at 1250 MHz.
Files RunWithSamples(const std::vector<std::pair<uint32_t, uint32_t>>& samples) {
  const auto clock = std::bit_cast<std::array<uint32_t, 2>>(1250.0);
  std::string stamps = "AMD AIE DATA 01";
  stamps.resize(64);
  stamps += AsBinary({1, 1, 1, 0, clock[0], clock[1], 2048, 0});
  for (const auto& [host_ns, timer] : samples) {
    std::string packet = AsBinary({0xC1FC1FC1, 1, 36, 0, 0, 0, 0, 0}) +
                         AsBinary({777, host_ns - 500, 0, host_ns + 500, 0, timer, 0, 5, 0});
    packet.resize(2048);
    stamps += packet;
  }
  TraceEncoder encoder(/*timer=*/130'000);
  encoder.Cycles({1, 0, 4, 4, 2});
  return {{"aie_trace_gmio_0.txt", AsXrtText(encoder.Words(5, 1, 1))},
          {"aie_event_runtime_config.json", XrtTraceConfig(5, 1, 28)},
          {"aie_event_timestamps.bin", stamps}};
}

TEST(HostAxisTest, CyclesBecomeTheHostsTimeOnlyOnItsAxis) {
  const MemoryRun run(RunWithSamples({{7'000'000, 5000}, {207'000'000, 250'005'000}}), {}, 100);
  Profile profile = run.profile();
  v1::Window window;
  if (AsksForPlacedClocks(window, profile)) PlaceOnHostAxis(profile);
  EXPECT_EQ(profile.clocks(1).kind(), v1::CLOCK_KIND_CYCLES);

  window.set_clock("host");
  if (AsksForPlacedClocks(window, profile)) PlaceOnHostAxis(profile);
  ASSERT_TRUE(IsOnHostAxis(profile.clocks(1)));
  // 125,000 cycles of 0.8 ns after the first sample.
  EXPECT_EQ(Corrected(profile.clocks(1), 130'000), 7'100'000);
}

TEST(HostAxisTest, ATimerThatWasResetPlacesNothing) {
  const MemoryRun run(RunWithSamples({{7'000'000, 5000}, {9'000'000, 100}}));
  EXPECT_FALSE(run.profile().clocks(1).has_on_host());
  EXPECT_EQ(run.Diagnostics()["unplaced_trace"], 1);
}

}  // namespace
}  // namespace fabscope::testing
