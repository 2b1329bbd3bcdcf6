#include "server/analysis/summary/tally.h"

#include <algorithm>

#include <fmt/core.h>

#include "server/analysis/summary/track_tables.h"
#include "server/catalog/xrt.h"

namespace fabscope {
namespace {

// Of two equally long spans, the earlier counts as the longer, and then that of the first track.
bool Longer(const TrackedSpan& a, const TrackedSpan& b) {
  return std::tie(a.span.duration, b.span.start, b.track, b.span.address, b.span.name) >
         std::tie(b.span.duration, a.span.start, a.track, a.span.address, a.span.name);
}

}  // namespace

void SampleGroup::Append(const SampleGroup& later) {
  if (count == 0) {
    *this = later;
    return;
  }
  count += later.count;
  integral += last_value * static_cast<double>(later.first_time - last_time) + later.integral;
  peak = std::max(peak, later.peak);
  last_value = later.last_value;
  last_time = later.last_time;
}

Tally::Tally(const Profile& profile, Selection selection, size_t top_count, PercentileWay way)
    : selection_(std::move(selection)),
      top_count_(top_count),
      way_(way),
      sweep_(profile, selection_) {
  scan_.has_percentiles = way != PercentileWay::kNone;
  const std::vector<std::string_view> tables = TablesOfTracks(profile, selection_.tracks);
  routes_.resize(tables.size());
  for (const v1::Track& track : profile.tracks()) {
    if (!selection_.tracks[track.id()] || tables[track.id()].empty()) {
      selection_.tracks[track.id()] = false;
    } else {
      routes_[track.id()] = RouteFor(track, tables[track.id()]);
    }
  }
}

Tally::Route Tally::RouteFor(const v1::Track& track, std::string_view table) {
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

Tally::Rows& Tally::RowsFor(const v1::Track& track, std::string_view table) {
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

void Tally::AddGroup(Rows& rows, size_t key, TrackId track, Span first) const {
  rows.numbers.resize(std::max(rows.numbers.size(), key + 1));
  SpanGroup& group = rows.groups->emplace_back();
  group.track = track;
  group.name = first.name;
  group.detail = first.detail;
  group.percentiles = Percentiles(way_ == PercentileWay::kByKeepingDurations);
  rows.numbers[key] = static_cast<int32_t>(rows.groups->size());
}

void Tally::AddSample(SampleGroup& group, const Span& span) {
  group.Append({.count = 1,
                .peak = span.sample(),
                .last_value = span.sample(),
                .first_time = span.start,
                .last_time = span.start});
}

// `longest` is a heap with the shortest on top.
void Tally::KeepIfLong(std::vector<TrackedSpan>& longest, const TrackedSpan& span) const {
  if (longest.size() == top_count_) {
    if (!Longer(span, longest.front())) return;
    std::ranges::pop_heap(longest, Longer);
    longest.pop_back();
  }
  longest.push_back(span);
  std::ranges::push_heap(longest, Longer);
}

bool Tally::NeedsSecondPass() {
  bool needed = false;
  for (auto& [table, groups] : scan_.groups) {
    // Each group must be asked, since that prepares it for the pass.
    for (SpanGroup& group : groups) {
      if (group.percentiles.NeedsSecondPass()) needed = true;
    }
  }
  return needed;
}

void Tally::AddAgain(TrackId track, const SpanColumns& spans) {
  if (routes_[track].rows == nullptr) return;
  for (size_t i = 0; i < spans.size(); ++i) {
    const Span span = spans[i];
    GroupOf(track, span).percentiles.AddAgain(span.duration);
  }
}

TraceScan Tally::Finish() && {
  for (auto& [table, groups] : scan_.groups) {
    for (SpanGroup& group : groups) {
      if (group.last_end > selection_.end) group.busy -= group.last_end - selection_.end;
    }
  }
  for (auto& [table, spans] : scan_.longest) std::ranges::sort(spans, Longer);
  scan_.phases = sweep_.Finish();
  scan_.computes_from_device = sweep_.computes_from_device();
  return std::move(scan_);
}

}  // namespace fabscope
