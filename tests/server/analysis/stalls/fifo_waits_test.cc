// The FIFOs that stalls are named after, against a model that knows them.
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "server/analysis/stalls/capture_plan.h"
#include "server/analysis/stalls/diagnosis.h"
#include "server/analysis/stalls/stall_list.h"
#include "tests/support/npu_model.h"
#include "tests/support/span_rows.h"

namespace fabscope::testing {
namespace {

using ::testing::HasSubstr;

struct Naming {
  int64_t right = 0;
  int64_t wrong = 0;
  int64_t unknown = 0;
};

void CountNames(const NpuRun& truth, Naming& naming) {
  const MemoryRun run(truth.files);
  v1::ListStallsRequest request;
  request.set_min_cycles(8);
  const std::vector<v1::Stall> stalls =
      stalls::FindStalls(run, request, {.limit = 100'000}).value();
  ASSERT_EQ(stalls.size(), truth.waits.size());
  for (const v1::Stall& stall : stalls) {
    const std::string& fifo = truth.waits.at(stall.start());
    const bool is_right = stall.place() == fifo + (fifo == "c" ? " (room)" : " (data)");
    ++(stall.place().empty() ? naming.unknown : is_right ? naming.right : naming.wrong);
  }
}

NpuProgram RandomNpuProgram(uint64_t seed) {
  return {.outputs = 8,
          .steps = std::array{1, 2, 5, 20}[seed % 4],
          .traces_requests = seed % 3 == 0,
          .marks_zero = seed % 5 < 2,
          .seed = seed};
}

TEST(FifoWaitsTest, EveryWaitOfAWholeTraceIsNamedRightly) {
  Naming naming;
  for (uint64_t seed = 0; seed < 30; ++seed)
    CountNames(SimulateNpu(RandomNpuProgram(seed)), naming);
  EXPECT_EQ(naming.wrong, 0);
  EXPECT_LE(100 * naming.unknown, naming.right);
}

TEST(FifoWaitsTest, LostEventsMakeWaitsUnknownRatherThanWrong) {
  Naming naming;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    NpuProgram program = RandomNpuProgram(seed);
    program.losing_share = 0.05;
    CountNames(SimulateNpu(program), naming);
  }
  // A loss can leave a run of stalls that looks whole.
  EXPECT_LE(200 * naming.wrong, naming.right);
  EXPECT_GT(naming.unknown, 0);
  EXPECT_GT(naming.right, 5 * naming.unknown);
}

TEST(FifoWaitsTest, StallsAloneNameNothingWhereSeveralTurnsOfTheLoopFit) {
  NpuProgram program{
      .steps = 1, .marks_zero = false, .marks_mac = false, .waiting_share = 0.03, .seed = 4};
  Naming naming;
  for (; program.seed < 20; ++program.seed) CountNames(SimulateNpu(program), naming);
  EXPECT_EQ(naming.wrong, 0);
  EXPECT_GT(naming.unknown, naming.right);
}

TEST(FifoWaitsTest, EachFunctionHasItsTimeAndTheRoundItsPeriod) {
  v1::ArrayOptions options;
  options.set_clock_mhz(1250);
  const MemoryRun run(SimulateNpu({.waiting_share = 0}).files, {}, 1 << 20, options);
  EXPECT_EQ(Figure(run.traced(), "tile_functions", "zero", "p50_cycles"), 40);
  EXPECT_EQ(Figure(run.traced(), "tile_functions", "mac", "vector_pct"), 50);
  EXPECT_DOUBLE_EQ(Figure(run.traced(), "tile_functions", "mac", "p50_us"), 0.24);
  EXPECT_DOUBLE_EQ(run.Metric("tile.vector_pct", "1,2", v1::SOURCE_TRACE), 100 * 450.0 / 940);
  // A lock takes 8 cycles, and a call 6 more than its kernel.
  const v1::CapturePlan plan = stalls::PlanNextCapture(run, {}).value();
  EXPECT_EQ(plan.round_iterations(), 4);
  EXPECT_EQ(4 * plan.period_cycles(), 14 * 8 + 46 + 3 * 306);
  EXPECT_EQ(plan.recipes(0).place(), "the design");
}

TEST(FifoWaitsTest, ADiffNoticesAFunctionThatTheMedianHides) {
  const MemoryRun base(SimulateNpu({.waiting_share = 0}).files);
  const MemoryRun candidate(
      SimulateNpu({.zero_cycles = 80, .vector_cycles = 30, .waiting_share = 0}).files);
  const v1::Finding finding = DiffOf(base, candidate).value().findings(0);
  EXPECT_EQ(finding.effect(), v1::EFFECT_REGRESSION);
  EXPECT_THAT(finding.text(), HasSubstr("2 times as long in zero"));
  EXPECT_THAT(finding.text(),
              HasSubstr("vector arithmetic in 9 % of its kernel's cycles instead of 48 %"));
}

TEST(FifoWaitsTest, TheMainWaitIsFollowedThroughItsLink) {
  const MemoryRun run(
      SimulateNpu({.steps = 8, .mac_cycles = 160, .waiting_share = 1, .seed = 3}).files);
  const v1::Diagnosis diagnosis = stalls::Diagnose(run).value();
  const v1::Wait& wait = diagnosis.stalled_path(0);
  EXPECT_THAT(diagnosis.text(),
              HasSubstr("data in the FIFO " + wait.buffer() + ", which is filled by the host"));
  EXPECT_EQ(wait.awaited(), "host at 1,0");
  EXPECT_EQ(wait.route_size(), wait.buffer() == "a" ? 2 : 1);
}

TEST(FifoWaitsTest, ADesignWithOtherLocksNamesNothingAndIsDoubted) {
  NpuRun truth = SimulateNpu({.traces_requests = true});
  absl::StrReplaceAll({{"%b = aie.objectfifo.acquire", "//"}}, &truth.files["aie.mlir"]);
  EXPECT_EQ(MemoryRun(truth.files).Diagnostics()["stale_design"], 1);
  // The same file names the events.
  EXPECT_EQ(stalls::Diagnose(MemoryRun(truth.files)).value().verdict(), v1::VERDICT_UNKNOWN);
  Naming naming;
  CountNames(truth, naming);
  EXPECT_EQ(naming.unknown, truth.waits.size());
}

TEST(FifoWaitsTest, OfSeveralBuildsNoneIsTrustedUnlessTheyAreAlike) {
  Files files = SimulateNpu({}).files;
  files["larger.mlir"] = absl::StrReplaceAll(files["aie.mlir"], {{"64xi32", "128xi32"}});
  files["untraced.mlir"] =
      absl::StrReplaceAll(files["aie.mlir"], {{"aie.trace.event", "//"}, {"mac", "old"}});
  EXPECT_EQ(MemoryRun(files).Diagnostics()["stale_design"], 0);
  EXPECT_EQ(MemoryRun(files).profile().tracks(0).kernel(), "zero + mac");
  files["other.mlir"] = absl::StrReplaceAll(files["aie.mlir"], {{"mac", "conv"}});
  const MemoryRun run(files);
  EXPECT_THAT(run.Message("stale_design"), HasSubstr("holds another design"));
  EXPECT_EQ(run.profile().tracks(0).kernel(), "");
}

}  // namespace
}  // namespace fabscope::testing
