#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "base/status.h"
#include "server/analysis/diff/plan.h"
#include "tests/support/span_rows.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Twenty enqueues, all submitted at once if `queued`, each with a write before it and an execution
// in it.
Files KernelRun(int64_t load_ms, int64_t execution_ns, bool queued, bool with_device = true) {
  std::string host = Events(1, kMs, (1 + load_ms) * kMs, 1, "OPENCL_API_CALL,7");
  std::string device;
  const int64_t first = (2 + load_ms) * kMs;
  for (int64_t i = 0; i < 20; ++i) {
    const int64_t start = first + i * (execution_ns + 2000);
    host += Events(10 + 4 * i, start - 900, start - 100, 4, "WRITE_BUFFER,1000,0x0,6,0x1");
    host += Events(12 + 4 * i, queued ? first + i : start, start + execution_ns + 1000, 6,
                   "KERNEL_ENQUEUE,3,4");
    device += Events(1000 + 2 * i, start + 500, start + 500 + execution_ns, 1, "KERNEL,3,5");
  }
  Files files = {{"opencl_trace.csv", OpenClTrace(host).Text()}};
  if (with_device) files["device_trace_0.csv"] = DeviceTrace(device).Text();
  return files;
}

std::vector<std::string> TopicsOf(const v1::Diff& diff) {
  std::vector<std::string> topics;
  for (const v1::Finding& finding : diff.findings()) topics.push_back(finding.topic());
  return topics;
}

std::string VerdictOf(const v1::Diff& diff, const std::string& name, const std::string& figure) {
  for (const RowView row : RowsOf(diff.tables(), "names")) {
    if (row.Text("name") == name) return row.Text(figure + "_verdict");
  }
  return "absent";
}

TEST(FindingsTest, ASlowerUnitLeadsAndItsQueueingComesLater) {
  const v1::Diff diff =
      DiffOf(MemoryRun(KernelRun(10, kMs, false)), MemoryRun(KernelRun(10, 3 * kMs, true))).value();
  EXPECT_THAT(TopicsOf(diff),
              ElementsAre("compute_unit", "active_window", "queueing", "critical_path"));
  EXPECT_EQ(diff.findings(0).effect(), v1::EFFECT_REGRESSION);
  EXPECT_THAT(diff.findings(0).text(), HasSubstr("takes 3 times as long"));
}

// Enqueues that stay at each of the levels, given in microseconds, for as long as the other.
Files RunOnLevels(const std::vector<int64_t>& levels) {
  std::string events;
  int64_t id = 10;
  for (const int64_t level : levels) {
    for (int i = 0; i < 40; ++i, id += 2)
      events += Events(id, id * kMs, id * kMs + level * 1000 + i, 6, "KERNEL_ENQUEUE,3,4");
  }
  return {{"opencl_trace.csv", OpenClTrace(events).Text()}};
}

TEST(FindingsTest, ALongerStayAtTheSameLevelsIsNoRegressionButHigherLevelsAre) {
  const MemoryRun base(RunOnLevels({200, 200, 260, 200, 330}));
  const v1::Diff by_chance =
      DiffOf(base, MemoryRun(RunOnLevels({330, 260, 330, 200, 330}))).value();
  EXPECT_EQ(by_chance.findings(0).effect(), v1::EFFECT_NEUTRAL);
  EXPECT_THAT(by_chance.findings(0).text(), HasSubstr("levels within each run"));
  const v1::Diff slower = DiffOf(base, MemoryRun(RunOnLevels({230, 230, 299, 230, 380}))).value();
  EXPECT_EQ(slower.findings(0).effect(), v1::EFFECT_REGRESSION);
}

TEST(FindingsTest, AcrossTargetsNoTimeIsCompared) {
  Files emulated = KernelRun(10, 3 * kMs, false);
  emulated["summary.csv"] =
      absl::StrReplaceAll(SummaryCsv(""), {{"System Run", "Hardware Emulation"}});
  const v1::Diff diff = DiffOf(MemoryRun(KernelRun(10, kMs, false)), MemoryRun(emulated)).value();
  EXPECT_THAT(TopicsOf(diff), ElementsAre("comparability", "kernel"));
  EXPECT_EQ(diff.findings(1).text(), "vadd is enqueued as often in both (20).");
  EXPECT_EQ(VerdictOf(diff, "vadd", "total"), "");
  EXPECT_EQ(FindTable(diff.tables(), "wall_time"), nullptr);
}

TEST(FindingsTest, EnqueuesThatOnlyWaitInAWindowDoNotTurnTheVerdict) {
  const v1::Diff diff =
      DiffOf(MemoryRun(KernelRun(10, 3 * kMs, true)), MemoryRun(KernelRun(10, 2 * kMs, false)),
             R"({"window": {"start": 15000000, "end": 30000000}})")
          .value();
  EXPECT_THAT(diff.findings(0).text(), HasSubstr("33 % less time"));
  EXPECT_EQ(diff.divergence().time(), 15 * kMs);
}

TEST(FindingsTest, ASlowMinorityIsARegressionAndTheDivergenceEvenIfARunIsAdded) {
  const MemoryRun base(TraceOf({{"c:d:k", RegularSpans("k", 0, 10 * kMs, kMs, 200)}}));
  for (const int count : {200, 201}) {
    NamedSpans spans = RegularSpans("k", 0, 10 * kMs, kMs, count);
    for (size_t i = 5; i < spans.size(); i += 10) spans[i].end += 2 * kMs;
    const v1::Diff diff = DiffOf(base, MemoryRun(TraceOf({{"c:d:k", spans}}))).value();
    EXPECT_EQ(diff.findings(0).effect(), v1::EFFECT_REGRESSION);
    EXPECT_THAT(diff.findings(0).text(), HasSubstr("20 % longer for each run (mean"));
    EXPECT_EQ(VerdictOf(diff, "k", "total"), "changed");
    EXPECT_EQ(diff.divergence().time(), 50 * kMs);
  }
}

TEST(FindingsTest, QueueingAloneIsNoRegression) {
  const v1::Diff diff = DiffOf(MemoryRun(KernelRun(10, kMs, false, false)),
                               MemoryRun(KernelRun(10, kMs, true, false)))
                            .value();
  EXPECT_THAT(TopicsOf(diff), ElementsAre("kernel", "queueing"));
  EXPECT_EQ(diff.findings(0).effect(), v1::EFFECT_UNCHANGED);
}

TEST(FindingsTest, LoadingIsKeptApartAndThePartsAddUp) {
  const MemoryRun base(KernelRun(15'000, kMs, false));
  const MemoryRun candidate(KernelRun(200, kMs + 20'000, false));
  const v1::Diff diff = DiffOf(base, candidate).value();
  EXPECT_THAT(TopicsOf(diff), ElementsAre("compute_unit", "wall_time"));
  EXPECT_EQ(diff.findings(0).effect(), v1::EFFECT_UNCHANGED);
  EXPECT_EQ(diff.findings(1).effect(), v1::EFFECT_NEUTRAL);
  EXPECT_EQ(Figure(diff.tables(), "wall_time", "xclbin load", "difference_ms"), -14'800);
  const auto sum = [&](const char* table) {
    double total = 0;
    for (const RowView row : RowsOf(diff.tables(), table)) total += *row.Number("difference_ms");
    return total;
  };
  EXPECT_NEAR(sum("wall_time"),
              static_cast<double>(candidate.Spans().back().end - base.Spans().back().end) / kMs,
              1e-6);
  EXPECT_NEAR(sum("active_window"), 20 * 0.02, 1e-6);
  EXPECT_NEAR(Figure(diff.tables(), "host_transfers", "WRITE", "base_density_per_s"),
              20 / 0.0200394, 1e-3);
}

TEST(FindingsTest, FiguresByNameEqualTheSpansOwn) {
  const v1::Diff diff =
      DiffOf(MemoryRun(TraceOf({{"General",
                                 {{"a", 0, kMs},
                                  {"a", 3 * kMs, 5 * kMs},
                                  {"b", 5 * kMs, 6 * kMs},
                                  {"a", 9 * kMs, 16 * kMs}}}})),
             MemoryRun(TraceOf({{"General", {{"a", 0, 8 * kMs}, {"a", 9 * kMs, 17 * kMs}}}})))
          .value();
  for (const auto& [column, value] : {std::pair("base_count", 3),
                                      {"candidate_count", 2},
                                      {"base_total_ms", 10},
                                      {"candidate_total_ms", 16},
                                      {"base_p50_ms", 2},
                                      {"candidate_p50_ms", 8},
                                      {"base_gap_ms", 2},
                                      {"candidate_gap_ms", 1}}) {
    EXPECT_EQ(Figure(diff.tables(), "names", "a", column), value) << column;
  }
  EXPECT_EQ(diff.divergence().time(), 3 * kMs);
  EXPECT_EQ(diff.divergence().pair().kind(), v1::PAIR_KIND_REMOVED);
}

TEST(FindingsTest, NoiseIsNotCalledAChangeButAShiftWithinItIs) {
  std::mt19937_64 random(5);
  const auto noisy = [&](double scale) {
    NamedSpans spans = RegularSpans("call", kMs, kMs, 0, 400);
    for (NamedSpan& span : spans)
      span.end += static_cast<int64_t>(scale * static_cast<double>(200'000 + random() % 200'000));
    return TraceOf({{"General", spans}});
  };
  for (int round = 0; round < 20; ++round) {
    const MemoryRun base(noisy(1));
    EXPECT_EQ(VerdictOf(*DiffOf(base, MemoryRun(noisy(1))), "call", "p50"), "within noise");
    const v1::Diff slower = DiffOf(base, MemoryRun(noisy(1.15))).value();
    EXPECT_EQ(VerdictOf(slower, "call", "p50"), "changed");
    EXPECT_EQ(VerdictOf(slower, "call", "count"), "within noise");
    EXPECT_EQ(slower.findings(0).effect(), v1::EFFECT_REGRESSION);
    EXPECT_GT(slower.divergence().pair().candidate().duration(),
              slower.divergence().pair().base().duration());
  }
}

Files SummaryRun(const std::string& unit_row, const std::string& setting,
                 const std::string& mode = "System Run") {
  const std::string tables =
      "Kernel Execution\nKernel,Number Of Enqueues,Total Time (ms),\nvadd,1,90,\n\n"
      "Compute Unit Utilization\nDevice,Compute Unit,Kernel,Number Of Calls,Total Time "
      "(ms),\ncard-0,vadd_1,vadd," +
      unit_row + ",\n";
  return {{"summary.csv", absl::StrReplaceAll(SummaryCsv(tables), {{"System Run", mode}})},
          {"xrt.ini", "[Debug]\nopencl_summary=true\nstall_trace=" + setting + "\n"}};
}

TEST(FindingsTest, RunsWithoutATraceGetTheTableDiff) {
  // Each of the smaller work groups takes less time, and the kernel more.
  const MemoryRun base(SummaryRun("8,40", "off"));
  const v1::Diff diff = DiffOf(base, MemoryRun(SummaryRun("32,80", "all"))).value();
  EXPECT_FALSE(diff.has_offset_ns());
  EXPECT_EQ(diff.findings(0).effect(), v1::EFFECT_REGRESSION);
  EXPECT_THAT(diff.findings(0).text(), HasSubstr("from 40 ms to 80 ms"));
  EXPECT_EQ(DiffOf(base, MemoryRun(SummaryRun("8,80", "off")), R"({"filter": {"names": ["vadd"]}})")
                ->findings(0)
                .text(),
            diff.findings(0).text());
  EXPECT_EQ(Figure(diff.tables(), "metrics", "cu.total_ms", "difference_pct"), 100);
  const std::vector<RowView> differences = RowsOf(diff.tables(), "environment");
  ASSERT_EQ(differences.size(), 1);
  EXPECT_EQ(differences[0].Text("item") + "=" + differences[0].Text("candidate"),
            "xrt.ini Debug.stall_trace=all");
  EXPECT_THAT(DiffOf(base, MemoryRun(KernelRun(1, kMs, false)))->warnings(),
              Contains(HasSubstr("The base has no trace")));
  EXPECT_EQ(ReasonOf(DiffOf(base, base, R"({"window": {"start": 1}})").status()),
            v1::ERROR_REASON_NO_DATA);
}

// XRT's summary writer prints a unit's hardware counters again for each global work size.
TEST(FindingsTest, ARepeatedRowOfCountersIsNoRegression) {
  const v1::Diff diff = DiffOf(MemoryRun(SummaryRun("8,40", "off")),
                               MemoryRun(SummaryRun("8,40,\ncard-0,vadd_1,vadd,8,40", "off")))
                            .value();
  EXPECT_EQ(diff.findings(0).effect(), v1::EFFECT_UNCHANGED);
  EXPECT_EQ(Figure(diff.tables(), "metrics", "cu.total_ms", "difference_pct"), 0);
}

TEST(FindingsTest, EmulationAgainstHardwareIsNeitherBetterNorWorse) {
  const v1::Diff diff = DiffOf(MemoryRun(SummaryRun("8,40", "off", "Hardware Emulation")),
                               MemoryRun(SummaryRun("8,4", "off")))
                            .value();
  EXPECT_THAT(diff.findings(0).text(),
              HasSubstr("hardware emulation and the candidate on hardware"));
  EXPECT_THAT(diff.findings(),
              ::testing::Each(::testing::Property(&v1::Finding::effect, v1::EFFECT_NEUTRAL)));
}

TEST(FindingsTest, AnIncompleteCaptureIsNamedAndItsCountsAreNotBelieved) {
  Files lossy = KernelRun(10, kMs, false, false);
  std::string& trace = lossy["opencl_trace.csv"];
  trace.replace(trace.find("\n13,12,"), 7, "\n13,9999,");
  const v1::Diff diff =
      DiffOf(MemoryRun(KernelRun(10, kMs, false, false)), MemoryRun(lossy)).value();
  EXPECT_THAT(diff.warnings(),
              ElementsAre(HasSubstr("candidate's capture is incomplete (some spans never end)")));
  EXPECT_EQ(diff.findings(0).effect(), v1::EFFECT_UNCHANGED);
  EXPECT_EQ(FindTable(diff.tables(), "names")->quality(), v1::QUALITY_INCOMPLETE);
}

TEST(FindingsTest, CyclesAreComparedWithCyclesOnly) {
  const auto in_cycles = [](int start) {
    return Files{
        {"trace.json",
         fmt::format(
             R"([{{"name": "process_name", "ph": "M", "pid": 0, "args": {{"name": "core_trace for tile2,1"}}}},
        {{"name": "thread_name", "ph": "M", "pid": 0, "tid": 7, "args": {{"name": "LOCK_STALL"}}}},
        {{"ph": "B", "pid": 0, "tid": 7, "ts": {}}}, {{"ph": "E", "pid": 0, "tid": 7, "ts": {}}}])",
             start, start + 50)}};
  };
  const MemoryRun cycles(in_cycles(10));
  const v1::Diff diff = DiffOf(cycles, MemoryRun(in_cycles(17))).value();
  EXPECT_FALSE(diff.has_offset_ns());
  EXPECT_EQ(diff.offset_cycles(), 7);
  EXPECT_EQ(Figure(diff.tables(), "names_cycles", "LOCK_STALL", "base_total_cycles"), 50);
  EXPECT_EQ(ReasonOf(DiffOf(cycles, MemoryRun(KernelRun(1, kMs, false))).status()),
            v1::ERROR_REASON_DIFFERENT_CLOCKS);
  EXPECT_THAT(
      MessageOf(DiffOf(cycles, cycles, R"({"offset": 5, "offsetUnit": "TIME_UNIT_NANOSECONDS"})")
                    .status()),
      HasSubstr("count cycles"));
}

TEST(FindingsTest, TooManySpansAreRefusedBeforeAnyIsAligned) {
  const MemoryRun run(KernelRun(1, kMs, false));
  EXPECT_EQ(ReasonOf(diff::DiffPlan::Make({&run, &run}, {}, {.diff_spans = 60}).status()),
            v1::ERROR_REASON_LIMIT_EXCEEDED);
  EXPECT_TRUE(diff::DiffPlan::Make({&run, &run}, {}, {.diff_spans = 61}).ok());
}

}  // namespace
}  // namespace fabscope::testing
