#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/status.h"
#include "server/analysis/trace/chunks.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;

constexpr const char* kEveryPhase = R"(
  {"ph": "B", "name": "outer", "pid": 1, "tid": 2, "ts": 1, "args": {"text": "} ] \" \\", "list": [{}]}},
  {"ph": "B", "name": "inner", "pid": 1, "tid": 2, "ts": 2.5},
  {"ph": "X", "name": "whole", "pid": 1, "tid": "io", "ts": "3", "dur": 0.001},
  {"ph": "E", "pid": 1, "tid": 2, "ts": 4},
  {"ph": "e", "name": "fetch", "cat": "net", "id": "0x1", "pid": 7, "tid": 9, "ts": 9},
  {"ph": "b", "name": "fetch", "cat": "net", "id": "0x1", "pid": 1, "tid": 2, "ts": 5},
  {"ph": "b", "name": "fetch", "cat": "net", "id2": {"local": 1}, "pid": 1, "tid": 2, "ts": 6},
  {"ph": "e", "name": "fetch", "cat": "net", "id2": {"local": 1}, "pid": 1, "tid": 3, "ts": 11},
  {"ph": "i", "name": "tick", "pid": 1, "tid": 2, "ts": 7},
  {"ph": "I", "name": "frame", "s": "g", "pid": 1, "ts": 8},
  {"ph": "C", "name": "heap", "pid": 1, "ts": 1, "args": {"used": 3, "free": 5.5}},
  {"ph": "E", "pid": 1, "tid": 2, "ts": 10},
  {"ph": "M", "name": "thread_name", "pid": 1, "tid": 2, "args": {"name": "main"}},
  {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "app"}})";

MemoryRun ImportJson(const std::string& json, const Limits& limits = {}) {
  return MemoryRun({{"t.json", json}}, limits);
}

TEST(ChromeTraceTest, ReadsEveryKindOfEvent) {
  const MemoryRun run = ImportJson(fmt::format("[{}]", kEveryPhase));
  EXPECT_THAT(run.Spans("app/main"),
              ElementsAre(NamedSpan{"outer", 1000, 10'000}, NamedSpan{"inner", 2500, 4000},
                          NamedSpan{"tick", 7000, 7000}));
  EXPECT_THAT(run.Spans("app/Thread io"), ElementsAre(NamedSpan{"whole", 3000, 3001}));
  EXPECT_THAT(run.Spans("app/Async net"),
              ElementsAre(NamedSpan{"fetch", 5000, 9000}, NamedSpan{"fetch", 6000, 11'000}));
  EXPECT_THAT(run.Spans("app/Markers"), ElementsAre(NamedSpan{"frame", 8000, 8000}));
  EXPECT_EQ(Figure(run.traced(), "counters", "app/heap free", "peak"), 5.5);
  EXPECT_EQ(Figure(run.traced(), "user_ranges", "fetch", "total_ms"), 0.009);
  EXPECT_EQ(Figure(run.traced(), "user_events", "tick", "count"), 1);
  EXPECT_THAT(run.Diagnostics(), IsEmpty());
}

TEST(ChromeTraceTest, EveryFormReadsAlikeWhereverTheStreamIsCut) {
  const std::vector<NamedSpan> expected = ImportJson(fmt::format("[{}]", kEveryPhase)).Spans();
  for (
      const char* form :
      {"[{}", "[{},\n", "\xEF\xBB\xBF [{}, {{}}]\r\n",
       R"({{"a": {{"traceEvents": [{{"ph": "?"}}]}}, "b": "traceEvents", "c": [], "traceEvents" : [{}], "d": [{{"ph": "?"}}]}})",
       R"({{"traceEvents": [{}])"}) {
    for (const size_t stretch : {1, 7, 4096}) {
      const MemoryRun run({{"profile.out", fmt::format(fmt::runtime(form), kEveryPhase)}}, {},
                          stretch);
      EXPECT_EQ(run.Spans(), expected) << form;
      EXPECT_THAT(run.Diagnostics(), IsEmpty()) << form;
    }
  }
}

TEST(ChromeTraceTest, DamageCostsOnlyItsOwnEvent) {
  const MemoryRun run = ImportJson(R"({"traceEvents": [
      {"ph": "X", "name": "a", "ts": 1, "dur": 1},
      {"ph": "X", "name": "open quote, "ts": 2, "dur": 1},
      {"ph": "X", "name": "b", "ts": 3, "dur": -1},
      {"ph": "X", "name": "c", "ts": 1e300, "dur": 1e300},
      {"ph": "s", "name": "flow", "ts": 3, "id": 1},
      {"ph": "E", "ts": 4},
      {"ph": "B", "name": "endless", "ts": 5},
      {"ph": "X", "name": "d", "ts": 6, "dur": 1},
      {"ph": "X", "name": "e", "ts": 7, "du)");
  EXPECT_THAT(run.Spans(), ElementsAre(NamedSpan{"a", 1000, 2000}, NamedSpan{"d", 6000, 7000}));
  EXPECT_THAT(run.Diagnostics(),
              ::testing::IsSupersetOf({Pair("bad_row", 3), Pair("cut_off_file", 1),
                                       Pair("end_without_start", 1), Pair("start_without_end", 1),
                                       Pair("unknown_event", 1)}));
  EXPECT_THAT(run.Message("bad_row"), HasSubstr("t.json:3: an event is not valid JSON"));
  EXPECT_TRUE(run.profile().aborted());
}

TEST(ChromeTraceTest, EdgesMayComeInAnyOrder) {
  std::vector<std::string> edges;
  std::vector<NamedSpan> expected;
  for (int64_t start = 0; start < 20'000; start += 100) {
    for (const NamedSpan& span :
         {NamedSpan{"outer", start, start + 90}, {"inner", start + 10, start + 20}}) {
      edges.push_back(
          fmt::format(R"({{"ph": "B", "name": "{}", "ts": {}}})", span.name, span.start));
      edges.push_back(fmt::format(R"({{"ph": "E", "ts": {}}})", span.end));
      expected.push_back({span.name, 1000 * span.start, 1000 * span.end});
    }
  }
  std::ranges::shuffle(edges, std::mt19937_64(1));
  EXPECT_EQ(ImportJson(fmt::format("[{}]", fmt::join(edges, ","))).Spans(), expected);
}

TEST(ChromeTraceTest, AnExportedTrackNeverEndsBeforeItStarts) {
  const MemoryRun run = ImportJson(R"([
    {"ph": "M", "pid": 1, "tid": 2, "name": "thread_name", "args": {"name": "Core/LOCK_STALL",
      "track": {"path": ["Tile 1,2", "Core", "LOCK_STALL"], "clock": 1, "role": "TRACK_ROLE_TILE_EVENT",
        "activity": "ACTIVITY_LOCK_STALL", "tile": {"column": 1, "row": 2},
        "traced": {"start": "900", "end": "53"}},
      "clock": {"name": "AI Engine", "kind": "CLOCK_KIND_CYCLES"}}},
    {"ph": "X", "pid": 1, "tid": 2, "ts": 3, "dur": 50, "name": "LOCK_STALL"}])");
  EXPECT_EQ(run.profile().tracks(0).traced().start(), 900);
  EXPECT_EQ(run.profile().tracks(0).traced().end(), 900);
}

TEST(ChromeTraceTest, DatesAreCountedFromTheFirst) {
  EXPECT_THAT(ImportJson(R"([{"ph": "i", "name": "a", "ts": 1767225600000000.507}])").Spans(),
              ElementsAre(NamedSpan{"a", 507, 507}));
  const auto across_a_month =
      ImportJson(R"([{"ph": "i", "ts": 2591999999000}, {"ph": "i", "ts": 2592000001000}])").Spans();
  EXPECT_EQ(across_a_month.at(1).start - across_a_month.at(0).start, 2 * kMs);
  const MemoryRun run =
      ImportJson(R"([{"ph": "X", "name": "a", "ts": 1767225600250000, "dur": 2}])");
  EXPECT_THAT(run.Spans(), ElementsAre(NamedSpan{"a", 250 * kMs, 250 * kMs + 2000}));
  EXPECT_THAT(run.Message("rebased_times"), HasSubstr("1767225600000000"));
}

TEST(ChromeTraceTest, BesideAVendorsRunItGetsItsOwnClockAndElsewhereIsLeftOut) {
  const std::string json = R"([{"ph": "X", "name": "a", "pid": 5, "tid": 6, "ts": 1, "dur": 2}])";
  const MemoryRun run({{"run/trace.csv", UserTrace(Events(1, 10, 20, 1, "USER_RANGE,1,2")).Text()},
                       {"run/app.json", json},
                       {"objects/main.json", json + " "}});
  ASSERT_EQ(run.profile().tracks_size(), 2);
  EXPECT_EQ(PathOf(run.profile().tracks(1)), "app.json/Process 5/Thread 6");
  EXPECT_EQ(run.profile().clocks(run.profile().tracks(1).clock()).kind(), v1::CLOCK_KIND_FOREIGN);
}

TEST(ChromeTraceTest, LimitsAndOtherJsonAreRefused) {
  const std::string begins =
      R"([{"ph": "B", "ts": 1}, {"ph": "B", "ts": 2}, {"ph": "B", "ts": 3, "name": "long enough"}])";
  EXPECT_THAT(MessageOf(ImportJson(begins, {.open_spans = 2}).status()),
              HasSubstr("more than 2 spans are open"));
  EXPECT_THAT(MessageOf(ImportJson(begins, {.line_bytes = 30}).status()),
              HasSubstr("larger than the limit"));
  EXPECT_THAT(MessageOf(ImportJson(R"({"displayTimeUnit": "ns"})").status()),
              HasSubstr("no list of events"));
  EXPECT_EQ(ReasonOf(ImportJson(R"([{"file": "main.cc"}])").status()),
            v1::ERROR_REASON_NO_PROFILING_FILES);
}

}  // namespace
}  // namespace fabscope::testing
