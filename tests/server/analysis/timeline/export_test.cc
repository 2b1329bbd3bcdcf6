#include "server/analysis/timeline/export.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/status.h"
#include "server/analysis/timeline/dependencies.h"
#include "server/analysis/trace/span_cursor.h"
#include "server/import/parse/json.h"
#include "tests/support/span_rows.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using ::testing::HasSubstr;

absl::StatusOr<v1::FileChunk> ExportOf(const MemoryRun& run,
                                       v1::ExportFormat format = v1::EXPORT_FORMAT_CHROME_JSON) {
  v1::ExportTraceRequest request;
  request.set_format(format);
  v1::FileChunk whole;
  RETURN_IF_ERROR(ExportSpans(run, request, "run", [&](const v1::FileChunk& chunk) {
    whole.mutable_data()->append(chunk.data());
    whole.mutable_notes()->MergeFrom(chunk.notes());
    return absl::OkStatus();
  }));
  return whole;
}

TEST(ExportTest, OverlappingSpansNestOnEveryThreadAndComeBackAsOneTrack) {
  std::mt19937_64 random(1);
  NamedSpans spans = RandomSpans(random, 20'000, 5);
  for (NamedSpan& span : spans) span.end += static_cast<int64_t>(random() % 400'000);
  spans.push_back({"\"quoted\" \\ \t é", 9'000'000'000'001, 9'000'000'000'001});
  const MemoryRun run(TraceOf({{"General", spans}}));
  const std::string json = ExportOf(run)->data();

  simdjson::dom::parser parser;
  std::map<std::string, std::vector<int64_t>> open_ends;
  size_t count = 0;
  for (const Json& event : Json::Parse(parser, json).value()["traceEvents"].Items()) {
    if (event["ph"].Text() != "X") continue;
    const int64_t start = std::llround(1000 * *event["ts"].Number());
    const int64_t end = start + std::llround(1000 * *event["dur"].Number());
    std::vector<int64_t>& ends = open_ends[event["tid"].Word()];
    while (!ends.empty() && ends.back() <= start) ends.pop_back();
    ASSERT_TRUE(ends.empty() || end <= ends.back());
    ends.push_back(end);
    ++count;
  }
  EXPECT_EQ(count, spans.size());
  EXPECT_GT(open_ends.size(), 3);
  const MemoryRun again({{"trace.json", json}}, {}, 4093);
  EXPECT_EQ(again.profile().tracks_size(), 1);
  EXPECT_EQ(again.Spans(), run.Spans());
}

// An id says where a span is stored, so it holds for one run only.
std::vector<std::vector<std::string>> RowsWithoutIds(const MemoryRun& run) {
  const std::string csv = ExportOf(run, v1::EXPORT_FORMAT_CSV)->data();
  std::vector<std::vector<std::string>> rows;
  for (const absl::string_view line : absl::StrSplit(csv, '\n', absl::SkipEmpty())) {
    std::vector<std::string> cells = absl::StrSplit(line, ',');
    cells.back() =
        cells.back().empty() ? "" : std::to_string(1 + std::ranges::count(cells.back(), ' '));
    cells.erase(cells.end() - 3);
    rows.push_back(std::move(cells));
  }
  return rows;
}

TEST(ExportTest, AnUploadedExportHasTheSameRowsAndTables) {
  for (const char* sample : {"fir-synthetic", "frames"}) {
    const MemoryRun run(ReadFolder(SamplePath(sample)));
    const MemoryRun again({{"trace.json", ExportOf(run)->data()}});
    EXPECT_EQ(RowsWithoutIds(again), RowsWithoutIds(run));
    EXPECT_EQ(FindTable(again.traced(), "host_transfers")->DebugString(),
              FindTable(run.traced(), "host_transfers")->DebugString());
    EXPECT_EQ(Figure(again.traced(), "wall_time", "xclbin load", "time_ms"),
              Figure(run.traced(), "wall_time", "xclbin load", "time_ms"));
  }
}

TEST(ExportTest, AnExportLeftBesideItsRunCountsOnce) {
  Files files = ReadFolder(SamplePath("frames"));
  const MemoryRun run(files);
  files["trace.json"] = ExportOf(run)->data();
  EXPECT_EQ(MemoryRun(files).Spans(), run.Spans());
}

// As the names and starts of both spans.
std::set<std::array<NamedSpan, 2>> DependenciesOneByOne(const MemoryRun& run) {
  std::set<std::array<NamedSpan, 2>> pairs;
  const auto named = [&](const Span& span) {
    return NamedSpan{run.profile().names(span.name), span.start, span.end()};
  };
  const Selection all = Selection::Of(run.profile(), {}, {}).value();
  for (SpanCursor cursor(run, all); cursor.Next();) {
    const Dependencies found = FindDependencies(run, {cursor.id(), cursor.span()}).value();
    for (const FoundSpan& awaited : found.waits_for)
      pairs.insert({named(cursor.span()), named(awaited.span)});
  }
  return pairs;
}

TEST(ExportTest, DependenciesAreFlowsThatAnUploadReadsBack) {
  const MemoryRun run(ReadFolder(SamplePath("fir-synthetic")));
  const std::string json = ExportOf(run)->data();
  const MemoryRun again({{"t.json", json}});
  const auto expected = DependenciesOneByOne(run);
  ASSERT_GT(expected.size(), 4);
  EXPECT_EQ(DependenciesOneByOne(again), expected);
  EXPECT_EQ(again.Diagnostics()["unknown_event"], 0);
  const std::vector<std::string> around_starts = absl::StrSplit(json, R"("ph":"s")");
  EXPECT_EQ(around_starts.size() - 1, expected.size());
}

TEST(ExportTest, ADeepQueueTakesLittleMoreRoomThanSpansInARow) {
  const auto size_with = [](int duration) {
    std::string events;
    for (int i = 0; i < 2000; ++i)
      events += fmt::format(R"({}{{"ph":"X","name":"krnl","pid":1,"tid":1,"ts":{},"dur":{}}})",
                            i == 0 ? "[" : ",", 10 * i, duration);
    return ExportOf(MemoryRun({{"t.json", events + "]"}}))->data().size();
  };
  EXPECT_LT(size_with(30'000), 5 * size_with(5) / 2);
}

TEST(ExportTest, CsvKeepsTextAsText) {
  const MemoryRun run(TraceOf({{"General", {{"=1+1, b", 5, 12}}}}));
  EXPECT_EQ(ExportOf(run, v1::EXPORT_FORMAT_CSV)->data(),
            "track,role,clock,unit,name,start,duration,detail,bytes,address,value,start_ns,"
            "duration_ns,id,layer,waits_for\n"
            "OpenCL Host Trace/OpenCL API Calls/General,host_api,host,ns,\"'=1+1, "
            "b\",5,7,,,,,5,7,0,opencl,\n");
}

TEST(ExportTest, SaysSoIfThereAreNoSpansOrOnlyCycles) {
  EXPECT_THAT(MessageOf(ExportOf(MemoryRun({{"summary.csv", SummaryCsv("")}})).status()),
              HasSubstr("no spans"));
  const MemoryRun cycles(Files{
      {"t.json",
       R"([{"name": "process_name", "ph": "M", "pid": 0, "args": {"name": "core_trace for tile2,1"}},
      {"name": "thread_name", "ph": "M", "pid": 0, "tid": 7, "args": {"name": "LOCK_STALL"}},
      {"ph": "B", "pid": 0, "tid": 7, "ts": 3}, {"ph": "E", "pid": 0, "tid": 7, "ts": 53}])"}});
  const v1::FileChunk file = ExportOf(cycles).value();
  EXPECT_THAT(file.notes(), ::testing::ElementsAre(HasSubstr("only cycles")));
  const MemoryRun again({{"t.json", file.data()}});
  EXPECT_THAT(ExportOf(again, v1::EXPORT_FORMAT_CSV)->data(),
              HasSubstr(",cycles,LOCK_STALL,3,50,"));
}

}  // namespace
}  // namespace fabscope::testing
