#include <absl/strings/str_join.h>
#include <gmock/gmock.h>

#include "base/json.h"
#include "server/analysis/stalls/capture_plan.h"
#include "server/analysis/trace/trigger.h"
#include "tests/support/array_model.h"
#include "tests/support/span_rows.h"
#include "tests/support/trace_encoder.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

// What k[1] of the reference design does in 100 iterations, in the slots of XrtTraceConfig.
struct CoreHistory {
  CoreHistory() {
    ArrayModel model(ReferenceDesign(32, 100));
    while (model.iterations_done(2) < 100) {
      model.Step();
      const ModelActivity& now = model.activity(2);
      if (!now.is_active) continue;
      const ModelStep::Kind kind = now.step->kind;
      if (kind == ModelStep::kEvent0) starts.push_back(std::ssize(masks));
      masks.push_back(kind == ModelStep::kEvent0    ? 1
                      : kind == ModelStep::kEvent1  ? 2
                      : now.blockers.empty()        ? 0
                      : kind == ModelStep::kAcquire ? 4
                                                    : 8);
    }
  }

  // As XRT would leave it, with a buffer of 128 bytes.
  Files Capture(int64_t first_cycle, const std::string& settings, int start_event) const {
    TraceEncoder encoder(5000 + first_cycle);
    encoder.Cycles({masks.begin() + first_cycle, masks.end()});
    std::vector<uint32_t> words = encoder.Words(24, 1, 1);
    words.resize(std::min<size_t>(words.size(), 32));
    return {{"aie_trace_0_0.txt", AsXrtText(words)},
            {"aie_event_runtime_config.json", XrtTraceConfig(24, 1, start_event)},
            {"xrt.ini", settings}};
  }

  std::vector<uint8_t> masks;
  std::vector<int64_t> starts;
};

constexpr const char* kSmallBuffer = "[AIE_trace_settings]\nbuffer_size=128\n";

absl::StatusOr<int64_t> StartOfWindow(const MemoryRun& run, const std::string& trigger) {
  v1::Window window;
  EXPECT_TRUE(FromJson(trigger, *window.mutable_trigger()).ok());
  const absl::StatusOr<v1::Window> resolved = ResolveWindow(run, window);
  return resolved.ok() ? absl::StatusOr<int64_t>(resolved->start()) : resolved.status();
}

TEST(DelayTest, WithABufferForTenOfAHundredIterationsThePlanCapturesTheNinetieth) {
  const CoreHistory core;
  const MemoryRun first(core.Capture(0, kSmallBuffer, 28));
  EXPECT_EQ(first.Diagnostics()["trace_buffer_full"], 1);
  v1::PlanCaptureRequest request;
  request.set_iteration(90);
  const v1::CapturePlan plan = stalls::PlanNextCapture(first, request).value();
  EXPECT_NEAR(plan.iterations_in_buffer(), 10, 2);
  EXPECT_NEAR(plan.period_cycles(), 102, 1);
  ASSERT_EQ(plan.recipes_size(), 2);
  EXPECT_THAT(plan.recipes(1).needs(0), ::testing::HasSubstr("--graph-iterator-event"));
  for (const v1::CaptureRecipe& recipe : plan.recipes()) {
    const int64_t value = recipe.delay().value();
    const int64_t first_cycle =
        recipe.delay().kind() == v1::TRIGGER_KIND_TIME ? value : core.starts[value - 1];
    const MemoryRun second(core.Capture(first_cycle, absl::StrJoin(recipe.lines(), "\n"), 5));
    EXPECT_EQ(second.profile().environment().delay().DebugString(), recipe.delay().DebugString());
    EXPECT_THAT(second.Spans("EVENT_0"),
                ::testing::Contains(::testing::Field(&NamedSpan::start, 5001 + core.starts[89])));
    EXPECT_THAT(second.Spans("EVENT_1"), ::testing::Contains(::testing::Field(
                                             &NamedSpan::start, 5001 + core.starts[89] + 65)));
    EXPECT_THAT(FindTable(second.traced(), "tiles")->caveats(),
                ::testing::Contains(::testing::HasSubstr("Delayed")));
  }
}

TEST(DelayTest, ADelayThatCannotHaveTakenEffectIsAWarning) {
  const std::string settings = "[AIE_trace_settings]\nstart_type=iteration\nstart_iteration=9\n";
  Files files = CoreHistory().Capture(0, settings, 28);
  EXPECT_EQ(MemoryRun(files).Diagnostics()["ineffective_delay"], 1);
  files = CoreHistory().Capture(0, settings, 5);
  files["config.json"] =
      R"({"aie_metadata": {"driver_config": {"hw_gen": 1}, "aiecompiler_options": {"graph_iterator_event": false}}})";
  const MemoryRun run(files);
  EXPECT_THAT(run.Message("ineffective_delay"), ::testing::HasSubstr("--graph-iterator-event"));
  EXPECT_FALSE(run.profile().environment().has_delay());
}

TEST(DelayTest, SettingsThatAskForNoDelayByMistakeAreAWarning) {
  for (const std::string setting : {"start_iteration=90", "start_time=10sec"}) {
    const MemoryRun run(CoreHistory().Capture(0, "[AIE_trace_settings]\n" + setting + "\n", 28));
    EXPECT_THAT(run.Message("ineffective_delay"), ::testing::HasSubstr(setting.substr(0, 10)));
  }
}

TEST(DelayTest, AfterADelayByTimeIterationsKeepTheirNumbersOrAreUnknown) {
  const CoreHistory core;
  const std::string settings = "[AIE_trace_settings]\nstart_type=time\nstart_time=";
  const std::string later = R"({"kind": "TRIGGER_KIND_ITERATION", "value": 53})";
  const MemoryRun known(core.Capture(
      core.starts[50], settings + std::to_string(core.starts[50] - core.starts[0]), 5));
  EXPECT_EQ(*StartOfWindow(known, later), 5001 + core.starts[52]);

  const MemoryRun without_rate(core.Capture(core.starts[50], settings + "1.5ms", 5));
  EXPECT_THAT(StartOfWindow(without_rate, later).status().ToString(),
              ::testing::HasSubstr("--aie-clock"));
  EXPECT_THAT(stalls::PlanNextCapture(without_rate, {}).status().ToString(),
              ::testing::HasSubstr("--aie-clock"));
}

TEST(DelayTest, ATriggerFiresInEachRunOfADiffAndSetsTheOffset) {
  const MemoryRun base(TraceOf({{"c:d:k", RegularSpans("k", 100, 50, 5, 5)}}));
  const MemoryRun candidate(TraceOf({{"c:d:k", RegularSpans("k", 1100, 70, 5, 5)}}));
  const std::string third =
      R"({"window": {"trigger": {"kind": "TRIGGER_KIND_ITERATION", "value": 3}}})";
  EXPECT_EQ(DiffOf(base, candidate, third)->offset_ns(), (1100 + 2 * 70) - (100 + 2 * 50));
}

TEST(DelayTest, TriggersStartWindowsOnAnyTrace) {
  const CoreHistory core;
  const MemoryRun whole(core.Capture(0, kSmallBuffer, 28));
  EXPECT_EQ(*StartOfWindow(whole, R"({"kind": "TRIGGER_KIND_KERNEL_EVENT0"})"),
            5001 + core.starts[0]);
  EXPECT_EQ(*StartOfWindow(
                whole, R"({"kind": "TRIGGER_KIND_TIME", "value": 70, "unit": "TIME_UNIT_CYCLES"})"),
            5071);
  const std::string third = R"({"kind": "TRIGGER_KIND_ITERATION", "value": 3})";
  EXPECT_EQ(
      *StartOfWindow(MemoryRun(core.Capture(
                         core.starts[1],
                         "[AIE_trace_settings]\nstart_type=iteration\nstart_iteration=2\n", 5)),
                     third),
      5001 + core.starts[2]);
  EXPECT_EQ(
      *StartOfWindow(MemoryRun(TraceOf({{"c:d:k", RegularSpans("k", 100, 50, 5, 3)}})), third),
      200);
  EXPECT_FALSE(
      StartOfWindow(MemoryRun(TraceOf({{"c:d:k", RegularSpans("k", 100, 50, 5, 2)}})), third).ok());
}

}  // namespace
}  // namespace fabscope::testing
