// Paths of traces that are small enough to follow on paper, and what holds for every simulated one.
#include <gmock/gmock.h>

#include "base/status.h"
#include "server/analysis/path/report.h"
#include "tests/support/host_model.h"
#include "tests/support/native_calls.h"
#include "tests/support/span_rows.h"

namespace fabscope::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using enum v1::PathPartKind;

v1::CriticalPath PathOf(const MemoryRun& run, const v1::GetCriticalPathRequest& request = {}) {
  return path::FindCriticalPath(run, run.traced(), request, {}).value();
}

v1::GetCriticalPathRequest Between(int64_t start_ms, int64_t end_ms) {
  v1::GetCriticalPathRequest request;
  request.mutable_window()->set_start(start_ms * kMs);
  request.mutable_window()->set_end(end_ms * kMs);
  return request;
}

v1::GetWhatIfRequest Faster(const std::string& kernel, double factor) {
  v1::GetWhatIfRequest request;
  (*request.mutable_speed_ups())[kernel] = factor;
  return request;
}

double PredictedMs(const MemoryRun& run, const v1::GetWhatIfRequest& request) {
  return path::Predict(run, run.traced(), request, {}).value().predicted_ms();
}

double MsOf(const v1::CriticalPath& path, v1::PathPartKind kind) {
  double ms = 0;
  for (const v1::PathPart& part : path.parts()) ms += part.kind() == kind ? part.time_ms() : 0;
  return ms;
}

Files NativeRun(const NativeCalls& calls) { return {{"native_trace.csv", calls.Text()}}; }

// From 10 ms on: a write of 5, a call of 2, 3 untraced, the kernel, and a read of 4.
Files OneRound(int64_t kernel_ms) {
  return NativeRun(NativeCalls()
                       .Write(10, 15)
                       .Call("xrt::run::set_arg", 15, 17)
                       .Call("xrt::run::start", 20, 20)
                       .Call("xrt::run::wait", 20, 20 + kernel_ms)
                       .Read(20 + kernel_ms, 24 + kernel_ms));
}

TEST(CriticalPathTest, ASerialProgramIsAllOnItsPath) {
  const v1::CriticalPath path = PathOf(MemoryRun(OneRound(36)));
  EXPECT_EQ(path.length_ms(), 50);
  EXPECT_EQ(MsOf(path, PATH_PART_KIND_KERNEL), 36);
  EXPECT_EQ(MsOf(path, PATH_PART_KIND_TRANSFER), 9);
  EXPECT_EQ(MsOf(path, PATH_PART_KIND_HOST_CALL), 2);
  EXPECT_EQ(MsOf(path, PATH_PART_KIND_UNTRACED_HOST_WORK), 3);
  EXPECT_EQ(path.bound_by(), v1::BOUND_KERNEL);
  EXPECT_THAT(path.text(), HasSubstr("(72 %)"));
  EXPECT_EQ(PathOf(MemoryRun(OneRound(1))).bound_by(), v1::BOUND_TRANSFER);
}

TEST(CriticalPathTest, AWindowHasTheStretchOfThePathThatLiesInIt) {
  const MemoryRun run(OneRound(36));
  const v1::CriticalPath path = PathOf(run, Between(14, 21));
  EXPECT_EQ(path.length_ms(), 7);
  EXPECT_EQ(MsOf(path, PATH_PART_KIND_KERNEL), 1);
  EXPECT_EQ(MsOf(path, PATH_PART_KIND_TRANSFER), 1);
  EXPECT_EQ(path.bound_by(), v1::BOUND_HOST);
  EXPECT_EQ(ReasonOf(path::FindCriticalPath(run, run.traced(), Between(100, 200), {}).status()),
            v1::ERROR_REASON_NO_DATA);
}

TEST(CriticalPathTest, WorkBehindTheKernelIsOffThePathAndCapsTheGain) {
  // The host writes for 30 ms while the kernel runs for 50.
  const MemoryRun run(NativeRun(NativeCalls()
                                    .Call("xrt::run::start", 10, 10)
                                    .Write(10, 40)
                                    .Call("xrt::run::wait", 40, 60)
                                    .Read(60, 65)));
  EXPECT_EQ(MsOf(PathOf(run), PATH_PART_KIND_KERNEL), 50);
  EXPECT_EQ(MsOf(PathOf(run), PATH_PART_KIND_TRANSFER), 5);
  EXPECT_EQ(PredictedMs(run, Faster("*", 1.25)), 45);
  EXPECT_EQ(PredictedMs(run, Faster("*", 0.5)), 105);

  v1::GetWhatIfRequest request = Faster("*", 100);
  request.set_curve_kernel("*");
  const v1::WhatIf answer = path::Predict(run, run.traced(), request, {}).value();
  EXPECT_EQ(answer.predicted_ms(), 35);
  EXPECT_EQ(answer.bound_by(), v1::BOUND_TRANSFER);
  EXPECT_EQ(answer.curve(0).predicted_ms(), 55);
  EXPECT_THAT(answer.curve_text(), HasSubstr("more than 20 ms, and 2 times as fast"));
}

TEST(CriticalPathTest, AHostThatMayBeWaitingForUnseenWorkIsNotBlamed) {
  const v1::CriticalPath path = PathOf(MemoryRun(
      NativeRun(NativeCalls().Write(10, 11).Call("xrt::run::start", 11, 11).Read(90, 91))));
  EXPECT_EQ(path.bound_by(), v1::BOUND_UNKNOWN);
  EXPECT_THAT(path.text(), HasSubstr("may be waiting for that"));
  EXPECT_EQ(PathOf(MemoryRun(NativeRun(NativeCalls().Write(10, 11).Read(90, 91)))).bound_by(),
            v1::BOUND_HOST);
}

TEST(CriticalPathTest, AHostThatPollsIsWaiting) {
  NativeCalls calls;
  std::string executions;
  for (int64_t start = 10; start < 500; start += 50) {
    calls.Call("xrt::run::start", start, start);
    for (int64_t poll = start + 1; poll < start + 50; ++poll)
      calls.Call("xrt::run::state", poll, poll);
    executions += Events(start, start * kMs, (start + 48) * kMs + kMs / 2, 1, "KERNEL,3,5");
  }
  Files files = NativeRun(calls);
  files["device_trace_0.csv"] = DeviceTrace(executions).Text();
  const v1::CriticalPath path = PathOf(MemoryRun(files));
  EXPECT_EQ(path.bound_by(), v1::BOUND_KERNEL) << path.text();
  EXPECT_THAT(path.notes(), Contains(HasSubstr("polled")));
}

TEST(CriticalPathTest, AKernelThatNeverHeldTheHostUpIsNotBlamed) {
  NativeCalls calls;
  const auto add_round = [&](int64_t start) {
    calls.Call("xrt::run::start", start, start).Call("xrt::run::wait", start + 9, start + 9);
  };
  add_round(10);
  EXPECT_EQ(PathOf(MemoryRun(NativeRun(calls))).bound_by(), v1::BOUND_UNKNOWN);
  for (int64_t start = 20; start < 200; start += 10) add_round(start);
  EXPECT_EQ(PathOf(MemoryRun(NativeRun(calls))).bound_by(), v1::BOUND_HOST);
}

TEST(CriticalPathTest, AChainThatIsNearlyAsLongIsNamed) {
  const MemoryRun run(NativeRun(NativeCalls()
                                    .Call("xrt::run::start", 10, 10)
                                    .Write(10, 58)
                                    .Call("xrt::run::wait", 58, 60)
                                    .Read(60, 61)));
  EXPECT_THAT(PathOf(run).text(),
              HasSubstr("at most 2 ms can be won there, as it would then be bound by transfers"));
}

TEST(CriticalPathTest, ADiffNoticesThatAnotherKernelBoundsTheRun) {
  const auto run = [](int64_t fft_ms, int64_t fir_ms) {
    return TraceOf({{"card:design:fft", {{"fft", 0, fft_ms * kMs}}},
                    {"card:design:fir", {{"fir", fft_ms * kMs, (fft_ms + fir_ms) * kMs}}}});
  };
  EXPECT_THAT(DiffOf(MemoryRun(run(20, 1)), MemoryRun(run(1, 20))).value().DebugString(),
              HasSubstr("bound by the kernel fft (100 %), and the candidate by the kernel fir"));
}

TEST(CriticalPathTest, GapsAreNobodysWithoutTheHostsCalls) {
  const v1::CriticalPath path =
      PathOf(MemoryRun(TraceOf({{"card:design:vadd", RegularSpans("vadd", 0, 50 * kMs, kMs, 4)}})));
  EXPECT_EQ(path.bound_by(), v1::BOUND_UNKNOWN);
  EXPECT_EQ(MsOf(path, PATH_PART_KIND_UNEXPLAINED), 147);
}

TEST(CriticalPathTest, ASummaryGivesSharesButNoPathAndNoPrediction) {
  const MemoryRun run({{"summary.csv", ReadFolder(SamplePath("fir-synthetic")).at("summary.csv")}});
  const v1::CriticalPath path = PathOf(run);
  EXPECT_EQ(path.bound_by(), v1::BOUND_UNKNOWN);
  EXPECT_THAT(path.text(), HasSubstr("No path is known"));
  EXPECT_FALSE(path.has_length_ms());
  EXPECT_GT(Figure(path.tables(), "shares", "fir", "time_ms"), 0);
  EXPECT_EQ(ReasonOf(path::Predict(run, run.traced(), {}, {}).status()), v1::ERROR_REASON_NO_DATA);
}

TEST(CriticalPathTest, KernelsOffThePathAreListedAfterTheOneOnIt) {
  std::string rows;
  std::string names;
  std::string events;
  constexpr int kKernels = 6;
  for (int i = 1; i <= kKernels; ++i) {
    rows += fmt::format("Dynamic_Row_Summary,{0},card:design:k{0},\n", i);
    names += fmt::format("{0},k{0}\n", i);
    events += fmt::format(
        "{0},0,1,{1},KERNEL_ENQUEUE,{1},0,1,0\n{2},{0},{3},{1},KERNEL_ENQUEUE,{1},0,1,0\n",
        2 * i - 1, i, 2 * i, i == kKernels ? 100 : 10 * i);
  }
  const MemoryRun run({{"opencl_trace.csv",
                        fmt::format("HEADER\nVTF File Version,1.1\nResolution,ms\n\nSTRUCTURE\n"
                                    "Group_Start,OpenCL Host Trace\nGroup_Start,Kernel Enqueues\n{}"
                                    "Group_End,Kernel Enqueues\nGroup_End,OpenCL Host Trace\n\n"
                                    "MAPPING\n{}\nEVENTS\n{}\nDEPENDENCIES\n",
                                    rows, names, events)}});
  const v1::WhatIf answer = path::Predict(run, run.traced(), {}, {}).value();
  ASSERT_EQ(answer.kernels_size(), kKernels);
  EXPECT_EQ(answer.kernels(0).name(), "k6");
}

TEST(CriticalPathTest, TheUnitsOfAKernelFollowFromItsTimes) {
  for (const int units : {1, 2, 3}) {
    const MemoryRun run(Simulate({.style = HostStyle::kQueued,
                                  .kernels = {{"first", 5000, units}},
                                  .traces_device = false})
                            .files);
    const v1::WhatIf answer = path::Predict(run, run.traced(), {}, {}).value();
    EXPECT_EQ(answer.kernels(0).units(), units);
    EXPECT_THAT(answer.assumptions(), Contains(HasSubstr("compute units is inferred")));
  }
}

TEST(CriticalPathTest, ARequestThatCannotBeMetSaysWhy) {
  const MemoryRun run(Simulate({}).files);
  const auto refusal = [&](const v1::GetWhatIfRequest& request) {
    return MessageOf(path::Predict(run, run.traced(), request, {}).status());
  };
  EXPECT_THAT(refusal(Faster("frist", 2)), HasSubstr("'frist', only of first"));
  for (const double factor : {0.0, -1.0, 1e300, std::nan("")})
    EXPECT_THAT(refusal(Faster("first", factor)), HasSubstr("a speed-up is a factor"));
  v1::GetWhatIfRequest no_units;
  (*no_units.mutable_units())["first"] = 0;
  EXPECT_THAT(refusal(no_units), HasSubstr("from 1 to 4096"));
}

TEST(CriticalPathTest, TheStepsOfAnyProgramCoverItsWindowOnce) {
  std::mt19937_64 random(7);
  for (int i = 0; i < 45; ++i) {
    HostProgram program = RandomHostProgram(static_cast<HostStyle>(i % 9), random);
    program.traces_device = i % 2 == 0;
    const HostRun measured = Simulate(program);
    const MemoryRun run(measured.files);
    v1::GetCriticalPathRequest request;
    request.set_width(500);
    const v1::CriticalPath path = PathOf(run, request);
    double parts_ms = 0;
    for (const v1::PathPart& part : path.parts()) parts_ms += part.time_ms();
    double steps_ms = 0;
    for (const v1::PathStep& step : path.steps())
      steps_ms += static_cast<double>(step.end() - step.start()) * step.share_pct() / 100 / kMs;
    EXPECT_NEAR(parts_ms, measured.window_ms, 1e-6) << i;
    EXPECT_NEAR(steps_ms, measured.window_ms, 1e-6) << i;
    EXPECT_NEAR(PredictedMs(run, {}), measured.window_ms, 1e-6) << i;
    EXPECT_EQ(MsOf(path, PATH_PART_KIND_UNEXPLAINED), 0) << i;
  }
}

TEST(CriticalPathTest, ADiffSaysHowThePathMoved) {
  const v1::Diff diff = DiffOf(MemoryRun(OneRound(1)), MemoryRun(OneRound(36))).value();
  const auto finding = std::ranges::find(diff.findings(), "critical_path", &v1::Finding::topic);
  ASSERT_NE(finding, diff.findings().end());
  EXPECT_THAT(finding->text(), HasSubstr("The base is bound by transfers (60 %), and the candidate "
                                         "by kernels that the trace does not name (72 %)"));
  EXPECT_EQ(Figure(diff.tables(), "critical_path", "kernel", "difference_ms"), 35);
  const v1::Diff same = DiffOf(MemoryRun(OneRound(36)), MemoryRun(OneRound(36))).value();
  EXPECT_EQ(std::ranges::count(same.findings(), "critical_path", &v1::Finding::topic), 0);
}

}  // namespace
}  // namespace fabscope::testing
