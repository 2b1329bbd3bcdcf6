// Filtered views of tracks that are long enough for an index of names, against the spans
// themselves.
#include <numeric>

#include <gmock/gmock.h>

#include "server/analysis/timeline/timeline.h"
#include "tests/support/span_rows.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

// Enough for three of the lowest tiles.
constexpr size_t kSpansOfIndexedTrack = 340'000;

struct FilteredView {
  std::vector<std::string> names;
  int64_t start = 0;
  int64_t end = 0;
  int width = 500;
};

v1::TimelineRow RowOfView(const MemoryRun& run, const FilteredView& view) {
  v1::GetTimelineRequest request;
  request.mutable_window()->set_start(view.start);
  request.mutable_window()->set_end(view.end);
  request.set_width(view.width);
  request.mutable_filter()->mutable_names()->Add(view.names.begin(), view.names.end());
  return run.Timeline(request).value().rows(0);
}

// A filter takes parts of names, so none of these may be a part of another.
NamedSpans SpansWithClosedNames(uint64_t seed, int names) {
  std::mt19937_64 random(seed);
  NamedSpans spans = RandomSpans(random, kSpansOfIndexedTrack, names);
  for (NamedSpan& span : spans) span.name += '.';
  return spans;
}

NamedSpans SpansOfView(NamedSpans spans, const FilteredView& view, int64_t margin = 0) {
  std::erase_if(spans, [&](const NamedSpan& span) {
    return std::ranges::count(view.names, span.name) == 0 || span.start >= view.end + margin ||
           span.end <= view.start - margin;
  });
  std::ranges::sort(spans, {}, &NamedSpan::start);
  return spans;
}

// In ticks, by pixel. An overlap counts once.
std::vector<double> CoveredByPixel(const NamedSpans& spans, const FilteredView& view) {
  const int64_t pixel = (view.end - view.start) / view.width;
  std::vector<double> covered(view.width);
  int64_t now = view.start;
  for (const NamedSpan& span : spans) {
    for (now = std::max(now, span.start); now < std::min(span.end, view.end);) {
      const int64_t number = (now - view.start) / pixel;
      const int64_t until = std::min(span.end, view.start + (number + 1) * pixel);
      covered[number] += static_cast<double>(until - now);
      now = until;
    }
  }
  return covered;
}

// Returns how many chunks the view read. Its length must be whole pixels.
int64_t ExpectTrueToSpans(const MemoryRun& run, const NamedSpans& all, const FilteredView& view) {
  const int64_t reads_before = run.chunks_read();
  const v1::TimelineRow row = RowOfView(run, view);
  const int64_t reads = run.chunks_read() - reads_before;
  EXPECT_EQ(RowOfView(run, view).SerializeAsString(), row.SerializeAsString());

  const int64_t pixel = (view.end - view.start) / view.width;
  const NamedSpans spans = SpansOfView(all, view);
  const v1::Buckets& buckets = row.buckets();
  EXPECT_GE(row.span_count(), spans.size());
  EXPECT_LE(row.span_count(), SpansOfView(all, view, pixel).size());
  EXPECT_EQ(row.spans().ids_size() + std::reduce(buckets.counts().begin(), buckets.counts().end()),
            row.span_count());
  EXPECT_THAT(row.names(), ::testing::IsSubsetOf(view.names));

  NamedSpans drawn;
  for (int i = 0; i < row.spans().ids_size(); ++i) {
    const Span stored = ReadSpan(run, row.spans().ids(i)).value();
    EXPECT_EQ(row.spans().starts(i), stored.start);
    EXPECT_EQ(row.spans().durations(i), stored.duration);
    drawn.push_back({"", stored.start, stored.end()});
  }
  std::vector<double> shown = CoveredByPixel(drawn, view);
  for (int i = 0; i < buckets.pixels_size(); ++i)
    shown[buckets.pixels(i)] += buckets.busy_pcts(i) * static_cast<double>(pixel) / 100;
  // A share may land in the next pixel, and each is rounded, so stretches of pixels are compared.
  constexpr int kStretch = 50;
  const std::vector<double> covered = CoveredByPixel(spans, view);
  for (int first = 0; first < view.width; first += kStretch) {
    EXPECT_NEAR(std::reduce(&shown[first], &shown[first] + kStretch),
                std::reduce(&covered[first], &covered[first] + kStretch),
                0.01 * kStretch * static_cast<double>(pixel))
        << "from pixel " << first;
  }
  return reads;
}

TEST(NameIndexTest, AViewOfFrequentNamesReadsNoSpans) {
  const NamedSpans spans = SpansWithClosedNames(1, 12);
  const MemoryRun run(TraceOf({{"General", spans}}));
  const int64_t length = spans.back().end / 1000 * 1000;
  for (const FilteredView& view : {FilteredView{{"n3."}, 0, length},
                                   FilteredView{{"n4."}, length / 7, length / 7 + length / 2},
                                   FilteredView{{"n1.", "n2.", "n11."}, 0, length}}) {
    SCOPED_TRACE(view.names.front());
    EXPECT_LE(ExpectTrueToSpans(run, spans, view), std::ssize(view.names) + 1);
  }
}

TEST(NameIndexTest, RareLoneAndWideSpansAreStillDrawn) {
  NamedSpans spans = SpansWithClosedNames(2, 4);
  // A long pause in one name, with a single span in its middle.
  for (size_t i = 100'000; i < 140'000; ++i) spans[i].name = i == 120'000 ? "n0." : "n1.";
  spans[110'000].name = "rare.";
  spans[200'000] = {"n0.", spans[200'000].start, spans[203'000].end};
  spans.erase(spans.begin() + 200'001, spans.begin() + 203'001);
  const MemoryRun run(TraceOf({{"General", spans}}));
  const FilteredView view{{"n0.", "rare."}, 0, spans.back().end / 1000 * 1000};
  EXPECT_LE(ExpectTrueToSpans(run, spans, view), 3);
  EXPECT_THAT(
      RowOfView(run, view).spans().starts(),
      ::testing::ElementsAre(spans[110'000].start, spans[120'000].start, spans[200'000].start));
}

TEST(NameIndexTest, ARowWithRoomForItsSpansDrawsEach) {
  NamedSpans spans = SpansWithClosedNames(3, 4);
  for (size_t i = 0; i < 900; ++i) spans[50'000 + 20 * i].name = "some.";
  const MemoryRun run(TraceOf({{"General", spans}}));
  FilteredView view{{"some."}, 0, spans.back().end / 2000 * 2000};
  EXPECT_EQ(ExpectTrueToSpans(run, spans, view), 2);
  view.width = 2000;
  ExpectTrueToSpans(run, spans, view);
  EXPECT_EQ(RowOfView(run, view).spans().ids_size(), 900);
}

TEST(NameIndexTest, SpansBeyondTheWindowTakeNoRoom) {
  NamedSpans spans = RegularSpans("other.", kMs, 1000, 500, kSpansOfIndexedTrack);
  for (size_t i = 0; i < 600; ++i) spans[i < 300 ? 100'000 + i : 200'000 + i].name = "some.";
  const MemoryRun run(TraceOf({{"General", spans}}));
  for (const size_t count : {90, 95, 100}) {
    const FilteredView view{{"some."}, 150 * kMs, spans[200'300 + count].start, 100};
    EXPECT_EQ(RowOfView(run, view).spans().ids_size(), count);
  }
}

TEST(NameIndexTest, SharesOfLessThanATickAddUp) {
  NamedSpans spans = RegularSpans("", kMs, 3, 1, kSpansOfIndexedTrack);
  for (size_t i = 0; i < spans.size(); ++i) spans[i].name = fmt::format("n{}.", i % 20);
  const MemoryRun run(TraceOf({{"General", spans}}));
  FilteredView view{{}, kMs, kMs + 3 * kSpansOfIndexedTrack};
  for (int name = 0; name < 19; ++name) {
    view.names.push_back(spans[name].name);
    if (name % 6 == 0) ExpectTrueToSpans(run, spans, view);
  }
}

TEST(NameIndexTest, SpansThatOverlapCoverTheirTimeOnce) {
  NamedSpans spans = SpansWithClosedNames(4, 2);
  spans.resize(kSpansOfIndexedTrack / 2);
  for (size_t i = 0; i < kSpansOfIndexedTrack / 2; ++i) {
    const NamedSpan outer = spans[i];
    spans.push_back({outer.name == "n0." ? "inner." : outer.name, outer.start + 1, outer.end});
  }
  std::ranges::sort(spans, {}, &NamedSpan::start);
  const MemoryRun run(TraceOf({{"General", spans}}));
  const int64_t length = spans.back().end / 1000 * 1000;
  EXPECT_EQ(ExpectTrueToSpans(run, spans, {{"inner."}, 0, length}), 2);
  // One that calls another, and one that calls itself.
  ExpectTrueToSpans(run, spans, {{"n0.", "inner."}, 0, length});
  ExpectTrueToSpans(run, spans, {{"n1."}, 0, length});
}

}  // namespace
}  // namespace fabscope::testing
