#include "server/analysis/timeline/export.h"

#include <gmock/gmock.h>

#include "base/status.h"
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

TEST(ExportTest, AnUploadedExportHasTheSameRowsAndTables) {
  for (const char* sample : {"fir-synthetic", "frames"}) {
    const MemoryRun run(ReadFolder(SamplePath(sample)));
    const MemoryRun again({{"trace.json", ExportOf(run)->data()}});
    EXPECT_EQ(ExportOf(again, v1::EXPORT_FORMAT_CSV)->data(),
              ExportOf(run, v1::EXPORT_FORMAT_CSV)->data());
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

TEST(ExportTest, CsvKeepsTextAsText) {
  const MemoryRun run(TraceOf({{"General", {{"=1+1, b", 5, 12}}}}));
  EXPECT_EQ(
      ExportOf(run, v1::EXPORT_FORMAT_CSV)->data(),
      "track,role,clock,unit,name,start,duration,detail,bytes,address,value,start_ns,duration_ns\n"
      "OpenCL Host Trace/OpenCL API Calls/General,host_api,host,ns,\"'=1+1, b\",5,7,,,,,5,7\n");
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
