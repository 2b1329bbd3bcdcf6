#include "server/analysis/timeline/timeline.h"

#include <numeric>

#include <gmock/gmock.h>

#include "base/status.h"
#include "server/analysis/timeline/dependencies.h"
#include "tests/support/span_rows.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

v1::TimelineRow RowOf(const MemoryRun& run, int64_t start, int64_t end, int width,
                      const std::string& name = "") {
  v1::GetTimelineRequest request;
  request.mutable_window()->set_start(start);
  request.mutable_window()->set_end(end);
  request.set_width(width);
  if (!name.empty()) request.mutable_filter()->add_names(name);
  return run.Timeline(request).value().rows(0);
}

NamedSpans DrawnIn(const v1::TimelineRow& row) {
  NamedSpans spans;
  const v1::DrawnSpans& drawn = row.spans();
  for (int i = 0; i < drawn.ids_size(); ++i)
    spans.push_back(
        {row.names(drawn.names(i)), drawn.starts(i), drawn.starts(i) + drawn.durations(i)});
  return spans;
}

NamedSpans Within(NamedSpans spans, int64_t start, int64_t end) {
  std::erase_if(spans, [&](const NamedSpan& span) {
    return span.start >= end || (span.start < start && span.end <= start);
  });
  return spans;
}

TEST(TimelineTest, AtEveryZoomTheRowAccountsForTheSpansAndReadsFewChunks) {
  std::mt19937_64 random(1);
  const NamedSpans spans = RandomSpans(random, 300'000, 20);
  const MemoryRun run(TraceOf({{"General", spans}}));
  constexpr int kWidth = 500;
  for (int64_t length = spans.back().end; length > 100'000; length /= 3) {
    SCOPED_TRACE(length);
    const int64_t start = static_cast<int64_t>(random() % (spans.back().end - length + 1));
    const int64_t pixel = length / kWidth;
    const int64_t reads = run.chunks_read();
    const v1::TimelineRow row = RowOf(run, start, start + length, kWidth);
    EXPECT_LE(run.chunks_read() - reads, 3);
    const NamedSpans inside = Within(spans, start, start + length);
    EXPECT_GE(row.span_count(), inside.size());
    EXPECT_LE(row.span_count(),
              Within(spans, start - 2 * pixel, start + length + 2 * pixel).size());
    const v1::Buckets& buckets = row.buckets();
    EXPECT_EQ(
        row.spans().ids_size() + std::reduce(buckets.counts().begin(), buckets.counts().end()),
        row.span_count());
    if (inside.size() <= kWidth / 2) {
      EXPECT_EQ(DrawnIn(row), inside);
    }

    double busy = 0;
    double shown = std::reduce(buckets.busy_pcts().begin(), buckets.busy_pcts().end()) / 100.0 *
                   static_cast<double>(pixel);
    const auto clipped = [&](const NamedSpan& span) {
      return static_cast<double>(std::min(span.end, start + length) - std::max(span.start, start));
    };
    for (const NamedSpan& span : inside) busy += clipped(span);
    for (const NamedSpan& span : DrawnIn(row)) shown += clipped(span);
    EXPECT_NEAR(shown, busy, 0.01 * busy);
  }
}

TEST(TimelineTest, AFilterReadsOnlyChunksWithItsNamesAndThoseOnce) {
  std::mt19937_64 random(5);
  NamedSpans spans = RandomSpans(random, 300'000, 10);
  for (size_t i = 100'000; i < 100'020; ++i) spans[i].name = "rare";
  const MemoryRun run(TraceOf({{"General", spans}}));
  const auto named = [&](const std::string& name) {
    NamedSpans kept = spans;
    std::erase_if(kept, [&](const NamedSpan& span) { return !span.name.starts_with(name); });
    return kept;
  };
  const auto chunks_read_for = [&](const std::string& name, v1::TimelineRow& row) {
    const int64_t reads = run.chunks_read();
    row = RowOf(run, 0, spans.back().end, 500, name);
    return run.chunks_read() - reads;
  };
  v1::TimelineRow first;
  v1::TimelineRow second;
  EXPECT_EQ(chunks_read_for("rare", first), 1);
  EXPECT_EQ(DrawnIn(first), named("rare"));
  EXPECT_EQ(chunks_read_for("n3", first), run.profile().chunks_size());
  EXPECT_EQ(first.span_count(), named("n3").size());
  EXPECT_THAT(first.names(), ElementsAre("n3"));
  EXPECT_EQ(chunks_read_for("n3", second), 0);
  EXPECT_EQ(second.SerializeAsString(), first.SerializeAsString());
  // The half of the run that has no other names comes from its stored tile.
  EXPECT_LE(chunks_read_for("n", first), run.profile().chunks_size() / 2 + 2);
  EXPECT_EQ(first.span_count(), named("n").size());
}

TEST(TimelineTest, ALoneSpanAndAWideOneStayThemselvesFarOut) {
  NamedSpans spans = RegularSpans("busy", 0, 100, 50, 40'000);
  const NamedSpan lone{"lone", 500 * kMs, 500 * kMs + 1};
  const NamedSpan wide{"wide", kMs, 300 * kMs};
  spans.insert(spans.end(), {lone, wide});
  std::ranges::copy(RegularSpans("busy", 996 * kMs, 100, 50, 40'000), std::back_inserter(spans));
  const MemoryRun run(TraceOf({{"General", spans}}));
  const v1::TimelineRow row = RowOf(run, 0, 1000 * kMs, 250);
  EXPECT_THAT(DrawnIn(row), ElementsAre(wide, lone));
  EXPECT_EQ(ReadSpan(run, row.spans().ids(1))->start, lone.start);
  EXPECT_THAT(row.buckets().pixels(), ElementsAre(0, 249));
  EXPECT_THAT(row.buckets().counts(), ElementsAre(40'000, 40'000));
  EXPECT_THAT(row.buckets().busy_pcts(), ElementsAre(50, 50));
  EXPECT_THAT(DrawnIn(RowOf(run, 0, 1000 * kMs, 250, "LONE")), ElementsAre(lone));
}

bool MayReadWholeTracks(const MemoryRun& run) {
  Cache cache(0);
  return TimelinePlan::Make({run, run.pyramid(), cache}, {}).value().may_read_whole_tracks;
}

TEST(TimelineTest, TheOrderOfTheFileDoesNotChangeHowBusyAPixelIs) {
  // In each microsecond a call of 600 ns, with one of 200 ns inside.
  constexpr int kCalls = 100'000;
  NamedSpans spans = RegularSpans("outer", kMs, 1000, 600, kCalls);
  std::ranges::copy(RegularSpans("inner", kMs + 100, 1000, 200, kCalls), std::back_inserter(spans));
  const MemoryRun by_name(TraceOf({{"General", spans}}));
  std::mt19937_64 random(6);
  std::ranges::shuffle(spans, random);
  const MemoryRun shuffled(TraceOf({{"General", spans}}));
  const auto about = [](int percent) {
    return ::testing::AllOf(
        ::testing::SizeIs(100),
        ::testing::Each(::testing::AllOf(::testing::Ge(percent - 2), ::testing::Le(percent + 2))));
  };
  EXPECT_FALSE(MayReadWholeTracks(
      MemoryRun(TraceOf({{"General", RegularSpans("outer", kMs, 1000, 600, kCalls)}}))));
  for (const MemoryRun* run : {&by_name, &shuffled}) {
    EXPECT_TRUE(MayReadWholeTracks(*run));
    for (const int64_t length : {100 * kMs, kMs}) {
      SCOPED_TRACE(length);
      EXPECT_THAT(RowOf(*run, kMs, kMs + length, 100).buckets().busy_pcts(), about(60));
      EXPECT_THAT(RowOf(*run, kMs, kMs + length, 100, "inner").buckets().busy_pcts(), about(20));
    }
  }
}

TEST(TimelineTest, DeepOverlapStaysSmall) {
  std::mt19937_64 random(2);
  NamedSpans spans = RegularSpans("vadd", 0, 10, 0, 70'000);
  for (NamedSpan& span : spans) span.end = 500 * kMs + static_cast<int64_t>(random() % (500 * kMs));
  const v1::TimelineRow row =
      RowOf(MemoryRun(TraceOf({{"card:design:vadd", spans}})), 0, 1000 * kMs, 1000);
  EXPECT_EQ(row.span_count(), 70'000);
  EXPECT_LE(row.spans().ids_size(), 500);
  EXPECT_EQ(row.buckets().busy_pcts(700), 100);
}

TEST(TimelineTest, ACounterKeepsItsPeakAndTheValueInForce) {
  std::string events = "[";
  for (int i = 0; i < 40'000; ++i)
    events += fmt::format(R"({{"ph":"C","name":"W","ts":{},"args":{{"value":{}}}}},)", 10 * i,
                          i == 20'001 ? 99 : i % 5);
  const MemoryRun run({{"trace.json", events}});
  const v1::Samples far = RowOf(run, 0, 400 * kMs, 10).samples();
  EXPECT_THAT(far.highs(), ElementsAre(4, 4, 4, 4, ::testing::AnyOf(4, 99), ::testing::AnyOf(4, 99),
                                       4, 4, 4, 4));
  EXPECT_EQ(std::ranges::count(far.highs(), 99), 1);
  EXPECT_THAT(far.lows(), ::testing::Each(0));
  const v1::Samples near = RowOf(run, 25'000, 45'000, 10).samples();
  EXPECT_THAT(near.times(), ElementsAre(20'000, 30'000, 40'000));
  EXPECT_THAT(near.lows(), ElementsAre(2, 3, 4));
}

TEST(TimelineTest, DeviceRowsLieOnTheHostsAxis) {
  const MemoryRun run({{"opencl_trace.csv",
                        OpenClTrace(Events(1, 10 * kMs, 12 * kMs, 6, "KERNEL_ENQUEUE,3,4")).Text()},
                       {"device_trace_0.csv",
                        DeviceTrace(Events(5, 300 * kMs, 301 * kMs, 1, "KERNEL,3,5")).Text()}});
  const v1::Timeline timeline = run.Timeline().value();
  ASSERT_EQ(timeline.rows_size(), 2);
  EXPECT_EQ(timeline.window().start(), 10 * kMs);
  EXPECT_EQ(timeline.window().end(), 12 * kMs);
  EXPECT_EQ(DrawnIn(timeline.rows(0)), run.Spans("Executions"));
}

TEST(SpanSearchTest, StepsThroughEverySpanOnceInEitherDirection) {
  std::mt19937_64 random(3);
  const NamedSpans spans = RandomSpans(random, 20'000, 50);
  const MemoryRun run(TraceOf({{"General", spans}, {"Queue 0x1", spans}}));
  v1::SpanFilter filter;
  filter.add_names("n7");
  const Selection selection = Selection::Of(run.profile(), {}, filter).value();
  std::vector<int64_t> expected;
  for (const NamedSpan& span : spans) {
    if (span.name == "n7") expected.insert(expected.end(), 2, span.start);
  }
  for (const bool backwards : {false, true}) {
    std::vector<int64_t> starts;
    SpanSearch search{.backwards = backwards, .limit = 33};
    for (std::vector<FoundSpan> page;
         !(page = FindSpans(run, selection, search).value()).empty();) {
      for (const FoundSpan& found : page) starts.push_back(found.span.start);
      search.beyond = page.back().position();
    }
    if (backwards) std::ranges::reverse(starts);
    EXPECT_EQ(starts, expected);
  }
  EXPECT_EQ(ReasonOf(ReadSpan(run, -1).status()), v1::ERROR_REASON_NOT_FOUND);
  EXPECT_EQ(ReasonOf(ReadSpan(run, IdOfSpan(4, 0) - 1).status()), v1::ERROR_REASON_NOT_FOUND);
}

// The starts of what the span at `start` waited for, and of what waited for it.
std::pair<std::vector<int64_t>, std::vector<int64_t>> NeighboursOf(const MemoryRun& run,
                                                                   int64_t start) {
  const SpanSearch search{.beyond = SpanPosition{start, -1}};
  const Dependencies found =
      FindDependencies(
          run, FindSpans(run, Selection::Of(run.profile(), {}, {}).value(), search)->front())
          .value();
  std::pair<std::vector<int64_t>, std::vector<int64_t>> starts;
  for (const FoundSpan& span : found.waits_for) starts.first.push_back(span.span.start);
  for (const FoundSpan& span : found.awaited_by) starts.second.push_back(span.span.start);
  return starts;
}

TEST(DependenciesTest, LeadFromAnEndEventToAStartEvent) {
  Vtf trace = OpenClTrace(Events(1, 10, 20, 4, "WRITE_BUFFER,8,0x0,6,0x1") +
                          Events(3, 12, 22, 4, "WRITE_BUFFER,8,0x8,6,0x1") +
                          Events(5, 30, 40, 6, "KERNEL_ENQUEUE,3,4") +
                          Events(7, 50, 60, 3, "READ_BUFFER,8,0x0,6,0x1") +
                          Events(9, 70, 80, 1, "OPENCL_API_CALL,1"));
  trace.dependencies = "2,5\n2,5\n4,5\n6,7\n";
  const MemoryRun run({{"trace.csv", trace.Text()}});
  EXPECT_THAT(NeighboursOf(run, 30), ::testing::Pair(ElementsAre(10, 12), ElementsAre(50)));
  EXPECT_THAT(NeighboursOf(run, 10), ::testing::Pair(IsEmpty(), ElementsAre(30)));
  EXPECT_THAT(NeighboursOf(run, 70), ::testing::Pair(IsEmpty(), IsEmpty()));
}

TEST(DependenciesTest, PassThroughALegacyCommandThatLeftNoSpan) {
  const MemoryRun run(Files{
      {"t.csv",
       "Timeline Trace\nGenerated on: 2020-10-01 10:00:00\nTime_msec,Name,Event,\n"
       "1,WRITE_BUFFER,START,0X10|DDR,8,,,,,,,0,None,\n2,WRITE_BUFFER,END,0X10|DDR,8,,,,,,,0,1,\n"
       "3,DEPENDENCY_EVENT,,0,1,\n3,DEPENDENCY_EVENT,,1,2,\n3,DEPENDENCY_EVENT,,1,1,\n"
       "4,KERNEL|edge-0|d|mm|1:1:1|all,START,0X55,1,,,,,,,2,None,\n5,KERNEL|edge-0|d|mm|1:1:1|all,"
       "END,0X55,1,,,,,,,2,None,\n"}});
  EXPECT_THAT(NeighboursOf(run, 4 * kMs), ::testing::Pair(ElementsAre(kMs), IsEmpty()));
  EXPECT_THAT(NeighboursOf(run, kMs), ::testing::Pair(IsEmpty(), ElementsAre(4 * kMs)));
}

}  // namespace
}  // namespace fabscope::testing
