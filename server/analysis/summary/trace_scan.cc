#include "server/analysis/summary/trace_scan.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/status.h"
#include "server/analysis/trace/layers.h"
#include "server/analysis/trace/span_cursor.h"
#include "server/catalog/xrt.h"
#include "server/model/clock.h"

namespace fabscope {
namespace {

std::string ApiTableOf(v1::Layer layer, bool has_opencl) {
  if (layer == v1::LAYER_NATIVE) return table_id::kNativeApiCalls;
  if (layer == v1::LAYER_HAL) return table_id::kHalApiCalls;
  const bool second_view = layer == v1::LAYER_OPENCL_LOW_OVERHEAD && has_opencl;
  return second_view ? table_id::kLowOverheadApiCalls : table_id::kOpenclApiCalls;
}

// The table that each track feeds; empty for none.
std::vector<std::string> TablesOfTracks(const Profile& profile, const std::vector<bool>& selected) {
  const auto any_track = [&](auto matches) {
    return std::ranges::any_of(profile.tracks(), [&](const v1::Track& track) {
      return track.span_count() > 0 && matches(track);
    });
  };
  const bool has_opencl = any_track([](const v1::Track& track) {
    return track.role() == v1::TRACK_ROLE_HOST_API && track.layer() == v1::LAYER_OPENCL;
  });
  const auto on_host_axis = [&](const v1::Track& track) {
    return IsOnHostAxis(profile.clocks(track.clock()));
  };
  const bool has_real_executions = any_track([&](const v1::Track& track) {
    return track.role() == v1::TRACK_ROLE_CU_EXECUTION && on_host_axis(track);
  });
  const std::map<v1::TrackRole, std::string> by_role = {
      {v1::TRACK_ROLE_PORT, table_id::kKernelTransfers},
      {v1::TRACK_ROLE_STREAM, table_id::kStreams},
      {v1::TRACK_ROLE_STALL, table_id::kCuStalls},
      {v1::TRACK_ROLE_USER, table_id::kUserRanges},
      {v1::TRACK_ROLE_FUNCTION, table_id::kKernelFunctions},
      {v1::TRACK_ROLE_COUNTER, table_id::kCounters}};
  std::vector<std::string> tables(profile.tracks_size());
  for (const v1::Track& track : profile.tracks()) {
    std::string& table = tables[track.id()];
    if (by_role.contains(track.role())) table = by_role.at(track.role());
    if (track.role() == v1::TRACK_ROLE_HOST_API) table = ApiTableOf(track.layer(), has_opencl);
    if (track.role() == v1::TRACK_ROLE_CU_EXECUTION &&
        (on_host_axis(track) || !has_real_executions)) {
      table = table_id::kComputeUnits;
    }
  }
  for (const TrackId id : TopLayerTracks(profile, v1::TRACK_ROLE_KERNEL_ENQUEUE, selected))
    tables[id] = table_id::kKernels;
  for (const TrackId id : TopLayerTracks(profile, v1::TRACK_ROLE_HOST_TRANSFER, selected)) {
    tables[id] = table_id::kHostTransfers;
  }
  return tables;
}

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
    const std::vector<std::string> tables = TablesOfTracks(reader.profile(), selection.tracks);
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

  struct Route {
    Rows* rows = nullptr;
    Rows* instants = nullptr;
    std::vector<TrackedSpan>* longest = nullptr;
    SampleGroup* samples = nullptr;
    std::pair<int64_t, int64_t>* device_window = nullptr;
  };

  Route RouteFor(const v1::Track& track, const std::string& table) {
    const v1::TrackRole role = track.role();
    if (role == v1::TRACK_ROLE_COUNTER) return {.samples = &scan_.samples[track.id()]};
    Route route{.rows = &RowsFor(track, table)};
    if (role == v1::TRACK_ROLE_USER) route.instants = &RowsFor(track, table_id::kUserEvents);
    if (role == v1::TRACK_ROLE_KERNEL_ENQUEUE) {
      route.longest = &scan_.longest[table_id::kTopKernels];
      route.device_window =
          &scan_.device_windows.try_emplace(track.device(), INT64_MAX, INT64_MIN).first->second;
    }
    if (role == v1::TRACK_ROLE_HOST_TRANSFER && track.activity() != v1::ACTIVITY_COPY) {
      route.longest = &scan_.longest[track.activity() == v1::ACTIVITY_READ ? table_id::kTopReads
                                                                           : table_id::kTopWrites];
    }
    return route;
  }

  Rows& RowsFor(const v1::Track& track, const std::string& table) {
    const v1::TrackRole role = track.role();
    const bool by_name = role == v1::TRACK_ROLE_HOST_API || role == v1::TRACK_ROLE_KERNEL_ENQUEUE ||
                         role == v1::TRACK_ROLE_USER;
    std::string key = table;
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
    SpanGroup& group = GroupOf(track, span);
    ++group.count;
    group.total += static_cast<double>(end - start);
    group.whole_total += static_cast<double>(span.duration);
    group.busy += std::max<int64_t>(end - std::max(start, group.last_end), 0);
    group.last_end = std::max(group.last_end, end);
    group.min = std::min(group.min, span.duration);
    group.max = std::max(group.max, span.duration);
    group.percentiles.Add(span.duration);
    if (!span.Is(kHasBytes)) group.bytes.reset();
    if (group.bytes) *group.bytes += static_cast<double>(span.amount);
    if (route.longest != nullptr) KeepIfLong(*route.longest, {track, span});
    if (auto* window = route.device_window) {
      *window = {std::min(window->first, start), std::max(window->second, end)};
    }
  }

  static void AddSample(SampleGroup& group, const Span& span) {
    if (group.count++ == 0) group = {1, span.sample(), 0, 0, span.start, span.start};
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
      for (SpanGroup& group : groups) needed = group.percentiles.NeedsSecondPass() || needed;
    }
    if (!needed) return absl::OkStatus();
    for (ChunkCursor chunks(reader_, selection_); !chunks.at_end();) {
      ASSIGN_OR_RETURN(const ChunkCursor::Chunk chunk, chunks.Next());
      const auto& [track, spans] = chunk;
      if (routes_[track].rows == nullptr) continue;
      for (size_t i = 0; i < spans.size(); ++i) {
        const Span span = spans[i];
        GroupOf(track, span).percentiles.AddAgain(span.duration);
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
