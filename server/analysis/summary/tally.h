// Adds up spans, and slices that stand for many, into all that the summary's tables show.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fabscope/stored/v1/slices.pb.h"
#include "server/analysis/summary/percentiles.h"
#include "server/analysis/summary/phases.h"

namespace fabscope {

// Times are in nanoseconds.
struct SpanFigures {
  int64_t count = 0;
  // These two count only what lies in the window, and `busy` counts an overlap once.
  double total = 0;
  int64_t busy = 0;
  double whole_total = 0;
  int64_t min = INT64_MAX;
  int64_t max = 0;
  // Unknown unless every span has a size.
  std::optional<double> bytes = 0;
};

// The spans behind one row of a table.
struct SpanGroup : SpanFigures {
  // Of its first span.
  TrackId track = 0;
  NameId name = kNoName;
  NameId detail = kNoName;
  int64_t last_end = INT64_MIN;
  Percentiles percentiles{/*keeps_all=*/false};
};

// The samples of one counter, each holding until the next.
struct SampleGroup {
  void Append(const SampleGroup& later);

  int64_t count = 0;
  double peak = 0;
  double last_value = 0;
  // Value times nanoseconds.
  double integral = 0;
  int64_t first_time = 0;
  int64_t last_time = 0;
};

// Empty until its start is at or before its end.
struct TimeExtent {
  int64_t start = INT64_MAX;
  int64_t end = INT64_MIN;
};

struct TrackedSpan {
  TrackId track;
  Span span;
};

struct TraceScan {
  // By table id: its rows, and the tracks that they come from.
  std::map<std::string_view, std::vector<SpanGroup>> groups;
  std::map<std::string_view, std::vector<TrackId>> tracks;
  // By table id, the longest first.
  std::map<std::string_view, std::vector<TrackedSpan>> longest;
  std::map<TrackId, SampleGroup> samples;
  // By device: from the start of its first enqueue to the end of its last.
  std::map<std::string, TimeExtent> device_windows;
  Phases phases;
  bool computes_from_device = false;
  bool has_percentiles = false;
};

// How exact percentiles are found, if at all.
enum class PercentileWay : uint8_t { kNone, kByKeepingDurations, kBySecondPass };

// Spans and slices come in the order of their times.
class Tally {
 public:
  Tally(const Profile& profile, Selection selection, size_t top_count, PercentileWay way);

  // Without the tracks that no table shows.
  const Selection& selection() const { return selection_; }
  const PhaseSweep& sweep() const { return sweep_; }

  [[gnu::always_inline]] void Add(TrackId track, const Span& span) {
    const Route& route = routes_[track];
    if (route.samples != nullptr) return AddSample(*route.samples, span);
    sweep_.Add(track, span);
    const int64_t start = std::max(span.start, selection_.start);
    const int64_t end = std::min(span.end(), selection_.end);
    SpanGroup& group = GroupOf(track, span);
    if (group.count == 0) first_spans_.push_back({track, span});
    AddToGroup(group, span, start, end);
    if (route.longest != nullptr) KeepIfLong(*route.longest, {track, span});
    if (route.device_window != nullptr) Widen(*route.device_window, start, end);
  }

  // Takes out all that was added, which is every span that starts before `end`.
  stored::v1::Slice TakeSlice(int64_t end);
  // About how many entries that slice would have.
  size_t slice_size() const { return first_spans_.size() + scan_.samples.size(); }

  // The slice begins at `start`, and lies in the window. Its phases count only if `with_phases`.
  void AddSlice(const stored::v1::Slice& slice, int64_t start, bool with_phases);
  // For each span of the added slices that runs past their end.
  void AddOverhang(TrackId track, const Span& span);

  // Ends the first pass. If true, every span must now be given to AddAgain, in any order.
  bool NeedsSecondPass();
  void AddAgain(TrackId track, const SpanColumns& spans);

  TraceScan Finish() &&;

 private:
  // Tracks whose spans share rows: one row in all, or one per name.
  struct Rows {
    std::vector<SpanGroup>* groups = nullptr;
    bool by_name = false;
    // By name: 1 + the index of its group, or 0.
    std::vector<int32_t> numbers;
  };

  // Where the spans of one track go. Each is null if they do not go there.
  struct Route {
    Rows* rows = nullptr;
    Rows* instants = nullptr;
    std::vector<TrackedSpan>* longest = nullptr;
    SampleGroup* samples = nullptr;
    TimeExtent* device_window = nullptr;
  };

  Route RouteFor(const v1::Track& track, std::string_view table);
  Rows& RowsFor(const v1::Track& track, std::string_view table);

  [[gnu::always_inline]] SpanGroup& GroupOf(TrackId track, const Span& span) {
    const Route& route = routes_[track];
    Rows& rows = span.Is(kInstant) && route.instants != nullptr ? *route.instants : *route.rows;
    const size_t key = rows.by_name ? span.name : 0;
    if (key >= rows.numbers.size() || rows.numbers[key] == 0) AddGroup(rows, key, track, span);
    return (*rows.groups)[rows.numbers[key] - 1];
  }

  // `start` and `end` are the part of the span in the window. Spans come by their starts, so all
  // that lies before the group's last end is counted as busy already. Finish takes off the busy
  // time past the window.
  [[gnu::always_inline]] void AddToGroup(SpanGroup& group, const Span& span, int64_t start,
                                         int64_t end) const {
    ++group.count;
    group.total += static_cast<double>(end - start);
    const int64_t first_uncounted = std::max(start, group.last_end);
    group.busy += std::max<int64_t>(span.end() - first_uncounted, 0);
    group.last_end = std::max(group.last_end, span.end());

    group.whole_total += static_cast<double>(span.duration);
    group.min = std::min(group.min, span.duration);
    group.max = std::max(group.max, span.duration);
    if (scan_.has_percentiles) group.percentiles.Add(span.duration);

    if (!span.Is(kHasBytes)) group.bytes.reset();
    if (group.bytes) *group.bytes += static_cast<double>(span.amount);
  }

  static void Widen(TimeExtent& extent, int64_t start, int64_t end) {
    extent.start = std::min(extent.start, start);
    extent.end = std::max(extent.end, end);
  }

  void AddGroup(Rows& rows, size_t key, TrackId track, Span first) const;
  static void AddSample(SampleGroup& group, const Span& span);
  void KeepIfLong(std::vector<TrackedSpan>& longest, const TrackedSpan& span) const;

  Selection selection_;
  size_t top_count_;
  PercentileWay way_;
  PhaseSweep sweep_;
  std::map<std::string, Rows> rows_;
  std::vector<Route> routes_;
  // Of each group that has any figures.
  std::vector<TrackedSpan> first_spans_;
  TraceScan scan_;
};

}  // namespace fabscope
