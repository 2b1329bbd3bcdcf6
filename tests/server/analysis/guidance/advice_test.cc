// Empty views give their true cause, and settings that work in the run's release.
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "present/xrt_ini.h"
#include "server/catalog/capture_advice.h"
#include "tests/support/memory_run.h"
#include "tests/support/trace_encoder.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

void ExpectAllTakeEffect(const std::vector<IniSetting>& settings, XrtRelease release) {
  const std::vector<std::string> text = IniLines(settings);
  const XrtIni ini = ParseXrtIni(std::vector<std::string_view>(text.begin(), text.end()));
  EXPECT_EQ(ini.drop_reason, "");
  const std::vector<SettingVerdict> verdicts = JudgeSettings(ini.settings, release);
  EXPECT_EQ(verdicts.size(), settings.size());
  for (const SettingVerdict& verdict : verdicts)
    EXPECT_EQ(verdict.why_ineffective + verdict.why_deprecated, "") << verdict.line;
}

TEST(AdviceTest, EveryRecipePassesTheCheckInEachOfItsReleases) {
  for (XrtRelease release = 20161; release <= 20262; release += release % 10 == 1 ? 1 : 9) {
    SCOPED_TRACE(release);
    for (const CaptureMethod& method : CaptureMethods()) {
      if (FindCaptureMethod(method.what, release) == &method)
        ExpectAllTakeEffect(method.settings, release);
    }
    for (const char* start : {"time", "iteration"})
      ExpectAllTakeEffect(DelayedTraceSettings(start, 5, 1 << 20, release), release);
  }
}

TEST(AdviceTest, ARunOf2016GetsTheKeysOf2016) {
  const std::string summary = absl::StrReplaceAll(
      SummaryCsv(""), {{"2022.2", "2016.2"}, {"XRT build version: 2.14.0\n", ""}});
  const MemoryRun run(Files{{"summary.csv", summary}});
  EXPECT_EQ(AdviceOnCapture(run.profile(), Capture::kHostCalls),
            "To record any, set timeline_trace=true under [Debug] in sdaccel.ini.");
  EXPECT_EQ(AdviceOnCapture(run.profile(), Capture::kNativeCalls),
            "Release 2016.2 cannot record any.");
}

TEST(AdviceTest, NoRunIsToldToSetAKeyThatItHad) {
  const MemoryRun set(
      Files{{"summary.csv", SummaryCsv("", "XRT_INI_SETTING,device_trace,fine,\n")}});
  EXPECT_THAT(AdviceOnCapture(set.profile(), Capture::kUnits),
              AllOf(HasSubstr("--profile.exec"), Not(HasSubstr("device_trace="))));
  const MemoryRun crashed(Files{{"opencl_trace.csv", ""}});
  EXPECT_THAT(WhyNoTrace(crashed.profile()), AllOf(HasSubstr("aborted"), Not(HasSubstr("="))));
}

TEST(AdviceTest, ACauseThatTheFilesShowIsNotGuessed) {
  const MemoryRun run(
      {{"summary.csv",
        SummaryCsv(
            "",
            "XRT_INI_SETTING,device_trace,fine,\nNUM_MONITORS,card-0|XCL_PERF_MON_ACCEL|0,0,\n")},
       {"native_trace.csv", NativeTrace(Events(1, 0, kMs, 1, "API_CALL,8")).Text()}});
  EXPECT_THAT(AdviceOnCapture(run.profile(), Capture::kUnits), HasSubstr("no such monitor"));
  EXPECT_THAT(AdviceOnCapture(run.profile(), Capture::kHostCalls), HasSubstr("were traced"));
}

TEST(AdviceTest, OtherFlowsAreNotSentToXrtsFiles) {
  v1::ArrayOptions options;
  options.add_slots("INSTR_EVENT_0");
  const MemoryRun npu(Files{{"trace.txt", AsMlirAieText(TraceEncoder().Words(1, 2))}}, {}, 1 << 20,
                      options);
  EXPECT_THAT(AdviceOnCapture(npu.profile(), Capture::kCoreStalls),
              AllOf(HasSubstr("LOCK_STALL"), Not(HasSubstr("xrt.ini"))));
  Profile simulated;
  simulated.mutable_environment()->set_target(v1::TARGET_X86_SIMULATION);
  EXPECT_THAT(AdviceOnCapture(simulated, Capture::kCoreStalls),
              HasSubstr("x86simulator has no cycles"));
}

}  // namespace
}  // namespace fabscope::testing
