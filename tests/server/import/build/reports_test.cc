// The reports here are synthetic. tests/scenarios/builds.sh has the real ones.
#include <random>

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "server/analysis/builds/report.h"
#include "server/analysis/summary/metrics.h"
#include "tests/support/every_question.h"
#include "tests/support/memory_run.h"

namespace fabscope::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsNan;

constexpr const char* kTimingFile = "vivado/timing_summary_routed.rpt";
constexpr const char* kModuleFile = "hls/syn/report/fir_csynth.rpt";

Files SampleBuild() {
  Files files;
  for (const std::string folder : {"vivado/", "hls/", "hls/syn/report/"}) {
    for (const auto& [name, text] :
         ReadFolder(FABSCOPE_SOURCE_DIR "/deploy/samples/fir-build-synthetic/" + folder))
      files[folder + name] = text;
  }
  return files;
}

Files OtherReports() { return ReadFolder(FABSCOPE_SOURCE_DIR "/tests/fixtures/build"); }

std::string Edited(const std::string& text, const std::string& from, const std::string& to) {
  EXPECT_THAT(text, HasSubstr(from));
  return absl::StrReplaceAll(text, {{from, to}});
}

double OfBuild(const MemoryRun& run, const std::string& metric, const std::string& subject = "") {
  return run.Metric(metric, subject, v1::SOURCE_REPORTED);
}

std::string VerdictOn(const MemoryRun& run, std::string_view topic) {
  const v1::BuildReport report = build::MakeBuildReport(run.profile(), run.traced());
  const auto found = std::ranges::find(report.verdicts(), topic, &v1::BuildVerdict::topic);
  return found == report.verdicts().end() ? "" : found->text();
}

TEST(BuildReportsTest, TheSampleGivesItsFiguresHoweverItWasSaved) {
  for (const std::string line_end : {"\n", "\r\n", "\r", "\n\n"}) {
    Files files = SampleBuild();
    for (auto& [path, text] : files) text = Edited(text, "\n", line_end);
    const MemoryRun run(files);
    ASSERT_TRUE(run.status().ok()) << run.status();
    EXPECT_THAT(run.Diagnostics(), ::testing::IsEmpty());
    EXPECT_EQ(OfBuild(run, "timing.wns_ns", "clk_kernel"), -0.25);
    EXPECT_THAT(OfBuild(run, "timing.wns_ns", "clk_in"), IsNan());
    EXPECT_EQ(OfBuild(run, "timing.failing_endpoints"), 2);
    EXPECT_EQ(OfBuild(run, "area.lut"), 21168);
    EXPECT_EQ(OfBuild(run, "area.bram"), 180.5);
    EXPECT_THAT(OfBuild(run, "area.uram"), IsNan());
    EXPECT_EQ(OfBuild(run, "kernel_area.lut", "fir"), 14168);
    EXPECT_EQ(OfBuild(run, "power.estimated_w"), 2.5);
    EXPECT_EQ(OfBuild(run, "hls.interval_max_cycles", "fir"), 4171);
    EXPECT_EQ(OfBuild(run, "loop.ii", "fir/VITIS_LOOP_21_2"), 4);
    EXPECT_EQ(run.profile().build().timing().paths(0).logic_levels(), 12);
    EXPECT_THAT(VerdictOn(run, "loops"),
                HasSubstr("4 for a target of 1 (a carried dependence, at fir.cpp:24)"));
  }
}

TEST(BuildReportsTest, TheOtherFormatsGiveTheirFigures) {
  const MemoryRun run(OtherReports());
  EXPECT_THAT(run.Diagnostics(), ::testing::IsEmpty());
  EXPECT_EQ(OfBuild(run, "hls.lut", "blur"), 1200);
  EXPECT_THAT(OfBuild(run, "hls.latency_max_cycles", "blur"), IsNan());
  EXPECT_EQ(OfBuild(run, "loop.ii", "rows/each_row"), 2);
  EXPECT_EQ(OfBuild(run, "loop.trip_count", "blur/drain"), 72);
  EXPECT_EQ(OfBuild(run, "cosim.latency_max_cycles", "blur"), 1200);
  EXPECT_EQ(OfBuild(run, "hls.interval_max_cycles", "scale"), 185);
  EXPECT_THAT(OfBuild(run, "hls.dsp", "scale"), IsNan());
  EXPECT_EQ(OfBuild(run, "core.program_bytes", "7,2"), 3200);
  EXPECT_NEAR(OfBuild(run, "clock.lowered_pct"), 10, 1e-9);
  EXPECT_EQ(run.profile().build().steps(0).duration_ms(), 60'000);
  EXPECT_EQ(VerdictOn(run, "stack"), "Core 7,2 needs 1100 bytes of stack, and has 1024.");
}

TEST(BuildReportsTest, AMapNeedsNoLineEndAfterItsLastTotal) {
  std::string map = ReadFolder(FABSCOPE_SOURCE_DIR "/tests/fixtures/build").at("7_2.map");
  map.resize(map.rfind("Total") + 5);
  EXPECT_EQ(OfBuild(MemoryRun({{"7_2.map", map}}), "core.program_bytes", "7,2"), 3200);
}

TEST(BuildReportsTest, ACosimulationOfAnEarlierSynthesisDecidesNothing) {
  // The synthesis is of Monday, 4 March 2024, at 10:00.
  const std::map<std::string, bool> is_stale_by_date = {
      {"Mon Mar  4 09:59:00 CET 2024.", true},
      {"Mon Mar  4 10:01:00 CET 2024.", false},
      {"Mon Mar  4 09:30:00 AM AEST 2024.", true},
      {"Mon Mar  4 09:30:00 PM AEST 2024.", false},
      {"Mon 04 Mar 2024 12:30:00 AM +08.", true},
      {"Mon 04 Mar 2024 01:30:00 PM +08.", false},
      {"Sun  3 Mar 23:00:00 GMT 2024.", true},
      {"Sun 03 Mar 2024 23:00:00 AEDT.", true},
      {"2024. 03. 03. (일) 17:27:50 KST.", true},
      {"2024. 03. 04. (월) 17:27:50 KST.", false},
      {"So 3. Mär 23:00:00 CET 2024.", true},
      {"Mo 4. Mär 10:30:00 CET 2024.", false},
      {"mar. 27 févr. 2024 10:30:00 CET.", true},
      {"mar 05 mar 2024 08:00:00 CET.", false},
      {"mar 9 gen 2024, 11:00:00, CET.", true},
      {"Вс 03 мар 2024 23:00:00 MSK.", true},
      {"2024年  3月  4日 月曜日 09:00:00 JST.", true},
      {"2024年 03月 04日 星期一 10:30:00 CST.", false},
      {"Monday, March 04, 2024 PM09:17:20 HKT.", false},
      {"Monday, March 04, 2024 AM09:17:20 HKT.", true},
      {"lun 04 mar 2024 09:17:20 p. m. -05.", false},
      {"2024. 03. 04. (월) 오후 09:17:20 KST.", false},
      {"Lun 04 Mar 2024 09:17:20 N.H. PST.", false},
      {"zo  3 mrt 2024 11:00:00 CET.", true},
      {"ter 27 fev 2024 11:00:00 -03.", true},
      {"3 Xyz 2024 23:00:00.", false}};
  for (const auto& [date, is_stale] : is_stale_by_date) {
    SCOPED_TRACE(date);
    Files files = OtherReports();
    std::string& report = files["blur_cosim.rpt"];
    report = Edited(report, "synthetic", date);
    report = Edited(report, "Pass", "Fail");
    const MemoryRun run(files);
    EXPECT_EQ(std::isnan(OfBuild(run, "cosim.passed", "blur")), is_stale);
    EXPECT_THAT(VerdictOn(run, "cosimulation"), HasSubstr(is_stale ? "is unknown" : "blur failed"));
  }
}

TEST(BuildReportsTest, ALaterSynthesisInAnotherFolderMakesNoCosimulationStale) {
  const Files all = OtherReports();
  const MemoryRun run(
      {{"hls/syn/csynth.rpt", all.at("csynth.rpt")},
       {"hls/sim/blur_cosim.rpt",
        Edited(all.at("blur_cosim.rpt"), ": synthetic", ": Mon Mar  4 11:00:00 CET 2024.")},
       {"link/reports/csynth.rpt", Edited(all.at("csynth.rpt"), "10:00:00", "12:00:00")}});
  EXPECT_EQ(OfBuild(run, "cosim.passed", "blur"), 1);
}

TEST(BuildReportsTest, AnUnconstrainedDesignHasNotMetTiming) {
  std::string text = SampleBuild()[kTimingFile];
  for (const char* figure : {"-0.250 ", "-0.350 ", " 0.010 ", " 1.200 "})
    text = Edited(text, figure, "    NA ");
  const MemoryRun run(Files{{kTimingFile, text}});
  EXPECT_THAT(OfBuild(run, "timing.wns_ns"), IsNan());
  EXPECT_THAT(OfBuild(run, "timing.met"), IsNan());
  EXPECT_THAT(VerdictOn(run, "timing"), HasSubstr("unknown: no path has a constraint"));
}

TEST(BuildReportsTest, TheReportOfAnIpIsNeverTheDesigns) {
  Files files = SampleBuild();
  const std::string synthesised = files["vivado/full_util_synthed.rpt"];
  const MemoryRun run(Files{
      {"p.runs/dma_synth_1/dma_utilization_synth.rpt", Edited(synthesised, "top_wrapper", "dma")},
      {kModuleFile, files[kModuleFile]}});
  EXPECT_THAT(OfBuild(run, "area.lut"), IsNan());
  EXPECT_EQ(OfBuild(MemoryRun(Files{{"p.runs/synth_1/top_utilization_synth.rpt", synthesised}}),
                    "area.lut"),
            24000);
}

TEST(BuildReportsTest, OfTwoSolutionsTheNewerIsReadAndTheOtherNamed) {
  const std::string older = SampleBuild()[kModuleFile];
  const std::string newer = Edited(Edited(older, "10:00:00", "11:00:00"), "4170", "2170");
  const MemoryRun run(
      Files{{"a/syn/report/fir_csynth.rpt", older}, {"b/syn/report/fir_csynth.rpt", newer}});
  EXPECT_EQ(OfBuild(run, "hls.latency_max_cycles", "fir"), 2170);
  EXPECT_THAT(run.Message("stale_file"), HasSubstr("a/syn/report/fir_csynth.rpt"));
}

TEST(BuildReportsTest, AModulesXmlBesideTheTopsIsNoTopFunction) {
  const std::string top = OtherReports()["csynth.xml"];
  std::string module = Edited(top, ">blur<", ">helper<");
  module = Edited(module, "ModuleInformation", "Other");
  const MemoryRun run(Files{{"csynth.xml", top}, {"helper_csynth.xml", module}});
  EXPECT_EQ(OfBuild(run, "hls.lut", "blur"), 1200);
  EXPECT_THAT(OfBuild(run, "hls.lut", "helper"), IsNan());
}

TEST(BuildReportsTest, UnplacedNetsShowTheStageWhateverTheNameSays) {
  const MemoryRun run(
      Files{{kTimingFile, SampleBuild()[kTimingFile] + "    net (fo=3, unplaced)   0.800\n"}});
  EXPECT_THAT(VerdictOn(run, "timing"), HasSubstr("only synthesised"));
}

TEST(BuildReportsTest, ACutReportNeverGivesAnotherFigure) {
  Files all = SampleBuild();
  all.merge(OtherReports());
  std::mt19937 random(1);
  for (const auto& [path, text] : all) {
    const MemoryRun whole(Files{{path, text}});
    for (int i = 0; i < 12; ++i) {
      const MemoryRun cut(Files{{path, text.substr(0, random() % text.size())}});
      if (!cut.status().ok()) continue;
      EXPECT_EQ(AskEveryQuestion(cut), "") << path;
      for (const v1::Metric& metric : DeriveMetrics(cut.profile(), cut.traced()))
        EXPECT_EQ(metric.value(), OfBuild(whole, metric.name(), metric.subject()))
            << path << " " << metric.name();
    }
  }
}

}  // namespace
}  // namespace fabscope::testing
