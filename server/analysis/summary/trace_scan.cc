#include "server/analysis/summary/trace_scan.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/status.h"
#include "server/analysis/summary/track_tables.h"
#include "server/analysis/trace/span_cursor.h"
#include "server/catalog/xrt.h"

namespace fabscope {
namespace {

// Of two equally long spans, the earlier counts as the longer.
bool Longer(const TrackedSpan& a, const TrackedSpan& b) {
  return std::pair(a.span.duration, b.span.start) > std::pair(b.span.duration, a.span.start);
}

class Scanner {
 public:
  Scanner(const TraceReader& reader, const Selection& selection, size_t top_count)
      : reader_(reader),
        selection_(selection),
        top_count_(top_count),
        sweep_(reader.profile(), selection) {
    const std::vector<std::string_view> tables = TablesOfTracks(reader.profile(), selection.tracks);
    routes_.resize(tables.size());
    for (const v1::Track& track : reader.profile().tracks()) {
      if (!selection.tracks[track.id()] || tables[track.id()].empty()) {
        selection_.tracks[track.id()] = false;
      } else {
        routes_[track.id()] = RouteFor(track, tables[track.id()]);
      }
    }
  }

  absl::StatusOr<TraceScan> Scan() && {
    SpanCursor cursor(reader_, selection_);
    while (cursor.Next()) Add(cursor.track(), cursor.span());
    RETURN_IF_ERROR(cursor.status());
    RETURN_IF_ERROR(FindPercentiles());
    for (auto& [table, spans] : scan_.longest) std::ranges::sort(spans, Longer);
    scan_.phases = sweep_.Finish();
    scan_.computes_from_device = sweep_.computes_from_device();
    return std::move(scan_);
  }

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

  Route RouteFor(const v1::Track& track, std::string_view table) {
    const v1::TrackRole role = track.role();
    if (role == v1::TRACK_ROLE_COUNTER) return {.samples = &scan_.samples[track.id()]};
    Route route{.rows = &RowsFor(track, table)};
    if (role == v1::TRACK_ROLE_USER) route.instants = &RowsFor(track, table_id::kUserEvents);
    if (role == v1::TRACK_ROLE_KERNEL_ENQUEUE) {
      route.longest = &scan_.longest[table_id::kTopKernels];
      route.device_window = &scan_.device_windows[track.device()];
    }
    if (role == v1::TRACK_ROLE_HOST_TRANSFER && track.activity() != v1::ACTIVITY_COPY) {
      route.longest = &scan_.longest[track.activity() == v1::ACTIVITY_READ ? table_id::kTopReads
                                                                           : table_id::kTopWrites];
    }
    return route;
  }

  Rows& RowsFor(const v1::Track& track, std::string_view table) {
    const v1::TrackRole role = track.role();
    const bool by_name = role == v1::TRACK_ROLE_HOST_API || role == v1::TRACK_ROLE_KERNEL_ENQUEUE ||
                         role == v1::TRACK_ROLE_USER;
    std::string key(table);
    if (!by_name) {
      key += fmt::format("\n{}\n{}\n{}\n{}\n{}\n{}", track.device(), track.compute_unit(),
                         track.port(), track.memory(), static_cast<int>(track.activity()),
                         role == v1::TRACK_ROLE_FUNCTION ? track.id() : 0);
    }
    scan_.tracks[table].push_back(track.id());
    return rows_.try_emplace(key, Rows{&scan_.groups[table], by_name}).first->second;
  }

  [[gnu::always_inline]] SpanGroup& GroupOf(TrackId track, const Span& span) {
    const Route& route = routes_[track];
    Rows& rows = span.Is(kInstant) && route.instants != nullptr ? *route.instants : *route.rows;
    const size_t key = rows.by_name ? span.name : 0;
    if (key >= rows.numbers.size() || rows.numbers[key] == 0) AddGroup(rows, key, track, span);
    return (*rows.groups)[rows.numbers[key] - 1];
  }

  static void AddGroup(Rows& rows, size_t key, TrackId track, Span first) {
    rows.numbers.resize(std::max(rows.numbers.size(), key + 1));
    rows.groups->push_back(
        {.track = track, .name = first.name, .detail = first.detail, .first_start = first.start});
    rows.numbers[key] = static_cast<int32_t>(rows.groups->size());
  }

  void Add(TrackId track, const Span& span) {
    const Route& route = routes_[track];
    if (route.samples != nullptr) return AddSample(*route.samples, span);
    sweep_.Add(track, span);
    const int64_t start = std::max(span.start, selection_.start);
    const int64_t end = std::min(span.end(), selection_.end);
    AddToGroup(GroupOf(track, span), span, start, end);
    if (route.longest != nullptr) KeepIfLong(*route.longest, {track, span});
    if (TimeExtent* window = route.device_window) {
      window->start = std::min(window->start, start);
      window->end = std::max(window->end, end);
    }
  }

  // `start` and `end` are the part of the span in the window. Spans come by their starts, so all
  // that lies before the group's last end is counted as busy already.
  static void AddToGroup(SpanGroup& group, const Span& span, int64_t start, int64_t end) {
    ++group.count;
    group.total += static_cast<double>(end - start);
    const int64_t first_uncounted = std::max(start, group.last_end);
    group.busy += std::max<int64_t>(end - first_uncounted, 0);
    group.last_end = std::max(group.last_end, end);

    group.whole_total += static_cast<double>(span.duration);
    group.min = std::min(group.min, span.duration);
    group.max = std::max(group.max, span.duration);
    group.percentiles.Add(span.duration);

    if (!span.Is(kHasBytes)) group.bytes.reset();
    if (group.bytes) *group.bytes += static_cast<double>(span.amount);
  }

  static void AddSample(SampleGroup& group, const Span& span) {
    if (group.count == 0)
      group = {.peak = span.sample(), .first_time = span.start, .last_time = span.start};
    ++group.count;
    group.integral += group.last_value * static_cast<double>(span.start - group.last_time);
    group.peak = std::max(group.peak, span.sample());
    group.last_value = span.sample();
    group.last_time = span.start;
  }

  // `longest` is a heap with the shortest on top.
  void KeepIfLong(std::vector<TrackedSpan>& longest, const TrackedSpan& span) const {
    if (longest.size() == top_count_) {
      if (!Longer(span, longest.front())) return;
      std::ranges::pop_heap(longest, Longer);
      longest.pop_back();
    }
    longest.push_back(span);
    std::ranges::push_heap(longest, Longer);
  }

  absl::Status FindPercentiles() {
    bool needed = false;
    for (auto& [table, groups] : scan_.groups) {
      // Each group must be asked, since that prepares it for the pass.
      for (SpanGroup& group : groups) {
        if (group.percentiles.NeedsSecondPass()) needed = true;
      }
    }
    if (!needed) return absl::OkStatus();
    for (ChunkCursor chunks(reader_, selection_); !chunks.at_end();) {
      ASSIGN_OR_RETURN(const ChunkCursor::Chunk chunk, chunks.Next());
      if (routes_[chunk.track].rows == nullptr) continue;
      for (size_t i = 0; i < chunk.spans.size(); ++i) {
        const Span span = chunk.spans[i];
        GroupOf(chunk.track, span).percentiles.AddAgain(span.duration);
      }
    }
    return absl::OkStatus();
  }

  const TraceReader& reader_;
  Selection selection_;
  size_t top_count_;
  PhaseSweep sweep_;
  std::map<std::string, Rows> rows_;
  std::vector<Route> routes_;
  TraceScan scan_;
};

}  // namespace

absl::StatusOr<TraceScan> ScanTrace(const TraceReader& reader, const Selection& selection,
                                    size_t top_count) {
  return Scanner(reader, selection, top_count).Scan();
}

}  // namespace fabscope
