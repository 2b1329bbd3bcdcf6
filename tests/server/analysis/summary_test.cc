#include "server/analysis/summary/summary.h"

#include <random>

#include <gmock/gmock.h>

#include "base/status.h"
#include "server/analysis/summary/trace_tables.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using ::testing::HasSubstr;

struct PlantedSpan {
  int row;
  std::string type;
  int64_t start;
  int64_t end;
};

MemoryRun ImportPlanted(const std::vector<PlantedSpan>& spans) {
  std::string events;
  for (int64_t id = 1; const PlantedSpan& span : spans)
    events += Events(std::exchange(id, id + 2), span.start, span.end, span.row, span.type);
  return MemoryRun({{"t.csv", OpenClTrace(events).Text()}});
}

TEST(SummaryTest, AWindowsFiguresEqualCountingEachNanosecond) {
  std::mt19937_64 random(6);
  const auto below = [&](uint64_t limit) { return static_cast<int64_t>(random() % limit); };
  for (int round = 0; round < 50; ++round) {
    std::vector<PlantedSpan> spans = {{6, "KERNEL_ENQUEUE,3,4,1,0", 450, 550}};
    for (int i = 0; i < 30; ++i) {
      const int64_t start = below(1000);
      spans.push_back({6, "KERNEL_ENQUEUE,3,4,1,0", start, start + 1 + below(60)});
    }
    v1::GetSummaryRequest request;
    request.mutable_window()->set_start(below(500));
    request.mutable_window()->set_end(501 + below(500));
    std::set<const PlantedSpan*> touched;
    int total = 0;
    int busy = 0;
    for (int64_t time = request.window().start(); time < request.window().end(); ++time) {
      const int before = total;
      for (const PlantedSpan& span : spans) {
        if (span.start > time || time >= span.end) continue;
        touched.insert(&span);
        ++total;
      }
      busy += static_cast<int>(total > before);
    }
    const Tables tables = ImportPlanted(spans).Summary(request).tables();
    ASSERT_EQ(Figure(tables, "kernels", "vadd", "enqueues"), touched.size());
    ASSERT_DOUBLE_EQ(Figure(tables, "kernels", "vadd", "total_ms"), total / 1e6);
    ASSERT_DOUBLE_EQ(Figure(tables, "kernels", "vadd", "busy_ms"), busy / 1e6);
  }
}

TEST(SummaryTest, PercentilesEqualSortingAcrossChunks) {
  std::mt19937_64 random(7);
  for (const size_t count : {1, 2, 19, 100, 128, 512, 40'000}) {
    std::vector<PlantedSpan> spans;
    std::vector<int64_t> durations;
    for (size_t i = 0; i < count; ++i) {
      durations.push_back(static_cast<int64_t>(random() >> (34 + random() % 25)));
      spans.push_back({1, "OPENCL_API_CALL,1", static_cast<int64_t>(i),
                       static_cast<int64_t>(i) + durations.back()});
    }
    std::ranges::sort(durations);
    const MemoryRun run = ImportPlanted(spans);
    const Selection everything = Selection::Of(run.profile(), {}, {}).value();
    const Tables in_two_passes =
        ComputeTraceTables(run, everything, {.most_kept_durations = 0}).value();
    for (const Tables* tables : {&run.traced(), &in_two_passes}) {
      for (const size_t percent : {50, 95, 99}) {
        EXPECT_DOUBLE_EQ(
            Figure(*tables, "opencl_api_calls", "clFinish", fmt::format("p{}_ms", percent)),
            static_cast<double>(durations[(count * percent + 99) / 100 - 1]) / 1e6)
            << count;
      }
    }
  }
}

TEST(SummaryTest, APauseInAWindowKeepsThePhaseThatItHasInTheWholeRun) {
  const MemoryRun run = ImportPlanted({{6, "KERNEL_ENQUEUE,3,4,1,0", 100, 200},
                                       {6, "KERNEL_ENQUEUE,3,4,1,0", 800, 900},
                                       {1, "OPENCL_API_CALL,1", 0, 1000}});
  for (const auto& [start, phase] :
       {std::pair(10, "set-up"), {400, "active window"}, {930, "teardown"}}) {
    v1::GetSummaryRequest request;
    request.mutable_window()->set_start(start);
    request.mutable_window()->set_end(start + 50);
    EXPECT_EQ(Figure(run.Summary(request).tables(), "wall_time", phase, "share_pct"), 100) << phase;
  }
}

TEST(SummaryTest, PhasesEqualClassifyingEachNanosecond) {
  std::mt19937_64 random(8);
  const std::vector<PlantedSpan> kinds = {
      {6, "KERNEL_ENQUEUE,3,4,1,0"}, {4, "WRITE_BUFFER,8,0x1,6,0x7f"}, {1, "OPENCL_API_CALL,1"}};
  for (int round = 0; round < 50; ++round) {
    std::vector<PlantedSpan> spans = {{2, "OPENCL_API_CALL,7", 20, 90},
                                      {1, "OPENCL_API_CALL,1", 1100, 1200}};
    int64_t first = INT64_MAX;
    int64_t last = 0;
    for (int i = 0; i < 18; ++i) {
      PlantedSpan& span = spans.emplace_back(kinds[i % 3]);
      span.start = static_cast<int64_t>(100 + random() % 900);
      span.end = span.start + static_cast<int64_t>(1 + random() % 90);
      if (span.row != 1)
        std::tie(first, last) = std::pair(std::min(first, span.start), std::max(last, span.end));
    }
    std::map<std::string, int64_t> expected = {{"set-up", first - 70},
                                               {"xclbin load", 70},
                                               {"teardown", 1200 - last},
                                               {"active window", last - first}};
    for (int64_t time = first; time < last; ++time) {
      const auto on = [&](int row) {
        return std::ranges::any_of(spans, [&](auto& span) {
          return span.row == row && span.start <= time && time < span.end;
        });
      };
      ++expected[on(6) && on(4) ? "compute and transfer"
                 : on(6)        ? "compute"
                 : on(4)        ? "transfer"
                 : on(1)        ? "host calls"
                                : "untraced"];
    }
    const MemoryRun run = ImportPlanted(spans);
    for (const auto& [phase, time] : expected) {
      ASSERT_DOUBLE_EQ(run.Metric("phase.time_ms", phase, v1::SOURCE_TRACE),
                       static_cast<double>(time) / 1e6)
          << phase;
    }
  }
}

TEST(SummaryTest, FiltersAndTopCountsChooseSpans) {
  const MemoryRun run = ImportPlanted({{1, "OPENCL_API_CALL,1", 0, kMs},
                                       {2, "OPENCL_API_CALL,1", 0, 2 * kMs},
                                       {2, "OPENCL_API_CALL,2", 0, kMs},
                                       {6, "KERNEL_ENQUEUE,3,4,1,0", 0, kMs},
                                       {6, "KERNEL_ENQUEUE,3,4,1,0", kMs, 4 * kMs}});
  v1::GetSummaryRequest request;
  request.set_top_count(1);
  const Tables top = run.Summary(request).tables();
  EXPECT_EQ(RowsOf(top, "top_kernels").size(), 1);
  EXPECT_EQ(Figure(top, "top_kernels", "vadd", "duration_ms"), 3);
  request.mutable_filter()->add_tracks("api*QUEUE 0x");
  request.mutable_filter()->add_names("finish");
  const Tables filtered = run.Summary(request).tables();
  EXPECT_EQ(RowsOf(filtered, "opencl_api_calls").size(), 1);
  EXPECT_EQ(Figure(filtered, "opencl_api_calls", "clFinish", "total_ms"), 2);
  EXPECT_THAT(FindTable(filtered, "kernels")->empty_reason(), HasSubstr("window and filter"));
}

TEST(SummaryTest, AFilterReachesTheTransfersOfALowerLayer) {
  const MemoryRun run(
      {{"o.csv", OpenClTrace(Events(1, 0, 3 * kMs, 4, "WRITE_BUFFER,64,0x1,6,0x7f")).Text()},
       {"n.csv", NativeTrace(Events(3, kMs, 2 * kMs, 3, "API_CALL,11") +
                             Events(5, 5 * kMs, 6 * kMs, 3, "API_CALL,11"))
                     .Text()}});
  v1::GetSummaryRequest request;
  const Tables top = run.Summary(request).tables();
  EXPECT_THAT(FindTable(top, "host_transfers")->notes(),
              ::testing::Contains(HasSubstr("1 transfer below OpenCL")));
  request.mutable_filter()->add_tracks("Native");
  EXPECT_EQ(Figure(run.Summary(request).tables(), "host_transfers", "WRITE", "transfers"), 2);
}

TEST(SummaryTest, AnEmptyTableSaysWhatWouldFillIt) {
  const Tables tables = MemoryRun({{"s.csv", SummaryCsv("")}}).Summary().tables();
  EXPECT_THAT(FindTable(tables, "compute_units")->empty_reason(), HasSubstr("--profile.exec"));
  EXPECT_THAT(FindTable(tables, "cu_stalls")->empty_reason(), HasSubstr("stall_trace=all"));
  for (const v1::Table& table : tables) EXPECT_NE(table.empty_reason(), "") << table.id();
}

TEST(SummaryTest, ReportedAndTracedFiguresShareARowOnlyWhereTheyAgree) {
  const auto kernel_tables = [](const char* reported_ms) {
    const MemoryRun run(
        {{"s.csv", SummaryCsv(fmt::format(
                       "Kernel Execution\nKernel,Number Of Enqueues,Total Time (ms),\nvadd,1,{},\n",
                       reported_ms))},
         {"t.csv", OpenClTrace(Events(1, 0, 900 * kMs, 6, "KERNEL_ENQUEUE,3,4,1,0")).Text()}});
    const Tables tables = run.Summary().tables();
    return std::pair(std::ranges::count(tables, "kernels", &v1::Table::id),
                     FindColumn(*FindTable(tables, "kernels"), "p95_ms").has_value());
  };
  EXPECT_THAT(kernel_tables("900.02"), ::testing::Pair(1, true));
  EXPECT_THAT(kernel_tables("0.02"), ::testing::Pair(2, false));
}

// XRT's summary writer prints a unit's hardware counters again for each global work size.
TEST(SummaryTest, CountersRepeatedForEachWorkSizeMakeOneMetric) {
  const auto figures = [](const std::string& second_row) {
    const MemoryRun run(
        {{"s.csv",
          SummaryCsv(
              "Compute Unit Utilization\n"
              "Device,Compute Unit,Kernel,Global Work Size,Number Of Calls,Total Time (ms),\n"
              "card-0,k_1,k,8:1:1,24,60,\n" +
              second_row)}});
    return std::pair(run.Metric("cu.calls", "k_1", v1::SOURCE_REPORTED),
                     run.Metric("cu.total_ms", "k_1", v1::SOURCE_REPORTED));
  };
  EXPECT_THAT(figures("card-0,k_1,k,16:1:1,24,60,\n"), ::testing::Pair(24, 60));
  EXPECT_THAT(figures("card-0,k_1,k,16:1:1,16,40,\n"), ::testing::Pair(40, 100));
}

TEST(SummaryTest, SenselessRequestsAreRefused) {
  const MemoryRun run = ImportPlanted({{1, "OPENCL_API_CALL,1", 0, kMs}});
  std::vector<v1::GetSummaryRequest> requests(4);
  requests[0].mutable_window()->set_start(5);
  requests[0].mutable_window()->set_end(5);
  requests[1].mutable_window()->set_clock("sundial");
  requests[2].add_tables("no_such_table");
  requests[3].set_source(v1::SOURCE_REPORTED);
  requests[3].mutable_window()->set_start(0);
  for (const auto& request : requests)
    EXPECT_EQ(ReasonOf(Summarize(run, run.traced(), request).status()),
              v1::ERROR_REASON_BAD_REQUEST);
}

}  // namespace
}  // namespace fabscope::testing
