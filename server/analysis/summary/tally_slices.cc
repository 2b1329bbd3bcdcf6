// How a Tally writes its figures as a slice, and takes them from one.
#include <algorithm>

#include "server/analysis/summary/tally.h"

namespace fabscope {
namespace {

stored::v1::SliceGroup StoredGroup(const TrackedSpan& first, const SpanFigures& figures) {
  stored::v1::SliceGroup group;
  group.set_track(first.track);
  group.set_name(first.span.name);
  group.set_detail(first.span.detail);
  group.set_flags(first.span.flags);
  group.set_count(figures.count);
  group.set_total(figures.whole_total);
  group.set_busy(figures.busy);
  group.set_min(figures.min);
  group.set_max(figures.max);
  if (figures.bytes) group.set_bytes(*figures.bytes);
  return group;
}

void AddStoredGroup(const stored::v1::SliceGroup& group, SpanFigures& figures) {
  figures.count += group.count();
  figures.total += group.total();
  figures.whole_total += group.total();
  figures.busy += group.busy();
  figures.min = std::min(figures.min, group.min());
  figures.max = std::max(figures.max, group.max());
  if (!group.has_bytes()) figures.bytes.reset();
  if (figures.bytes) *figures.bytes += group.bytes();
}

stored::v1::SummarySpan StoredSpan(TrackId track, const Span& span) {
  stored::v1::SummarySpan kept;
  kept.set_track(track);
  kept.set_start(span.start);
  kept.set_duration(span.duration);
  kept.set_name(span.name);
  kept.set_detail(span.detail);
  kept.set_flags(span.flags);
  kept.set_amount(span.amount);
  kept.set_address(span.address);
  return kept;
}

Span SpanOfStored(const stored::v1::SummarySpan& kept) {
  return {.start = kept.start(),
          .duration = kept.duration(),
          .amount = kept.amount(),
          .address = kept.address(),
          .name = kept.name(),
          .detail = kept.detail(),
          .flags = kept.flags()};
}

stored::v1::SliceSamples StoredSamples(TrackId track, const SampleGroup& samples) {
  stored::v1::SliceSamples kept;
  kept.set_track(track);
  kept.set_count(samples.count);
  kept.set_peak(samples.peak);
  kept.set_last_value(samples.last_value);
  kept.set_integral(samples.integral);
  kept.set_first_time(samples.first_time);
  kept.set_last_time(samples.last_time);
  return kept;
}

SampleGroup SamplesOfStored(const stored::v1::SliceSamples& kept) {
  return {.count = kept.count(),
          .peak = kept.peak(),
          .last_value = kept.last_value(),
          .integral = kept.integral(),
          .first_time = kept.first_time(),
          .last_time = kept.last_time()};
}

}  // namespace

stored::v1::Slice Tally::TakeSlice(int64_t end) {
  stored::v1::Slice slice;
  slice.set_end(end);
  for (const TrackedSpan& first : std::exchange(first_spans_, {})) {
    SpanFigures& figures = GroupOf(first.track, first.span);
    *slice.add_groups() = StoredGroup(first, std::exchange(figures, {}));
  }
  for (auto& [table, spans] : scan_.longest) {
    for (const auto& [track, span] : spans) *slice.add_longest() = StoredSpan(track, span);
    spans.clear();
  }
  for (auto& [track, samples] : scan_.samples) {
    if (samples.count > 0) *slice.add_samples() = StoredSamples(track, std::exchange(samples, {}));
  }
  for (auto& [device, window] : scan_.device_windows) {
    if (window.start > window.end) continue;
    stored::v1::SliceEnqueues& enqueues = *slice.add_enqueues();
    enqueues.set_device(device);
    enqueues.set_start(window.start);
    enqueues.set_end(window.end);
    window = {};
  }
  sweep_.AdvanceTo(end);
  for (const int64_t time : sweep_.TakeTimes().parts) slice.add_phase_times(time);
  return slice;
}

void Tally::AddSlice(const stored::v1::Slice& slice, int64_t start, bool with_phases) {
  for (const stored::v1::SliceGroup& group : slice.groups()) {
    if (!selection_.tracks[group.track()]) continue;
    const Span first{.name = group.name(), .detail = group.detail(), .flags = group.flags()};
    AddStoredGroup(group, GroupOf(group.track(), first));
  }
  for (const stored::v1::SummarySpan& span : slice.longest()) {
    if (std::vector<TrackedSpan>* longest = routes_[span.track()].longest)
      KeepIfLong(*longest, {span.track(), SpanOfStored(span)});
  }
  for (const stored::v1::SliceSamples& samples : slice.samples()) {
    if (SampleGroup* group = routes_[samples.track()].samples)
      group->Append(SamplesOfStored(samples));
  }
  for (const stored::v1::SliceEnqueues& enqueues : slice.enqueues()) {
    const auto window = scan_.device_windows.find(enqueues.device());
    if (window != scan_.device_windows.end())
      Widen(window->second, enqueues.start(), std::min(enqueues.end(), selection_.end));
  }
  if (!with_phases) return;
  PhaseTimes times;
  std::copy_n(slice.phase_times().begin(),
              std::min<size_t>(slice.phase_times_size(), times.parts.size()), times.parts.begin());
  sweep_.AdvanceTo(start);
  sweep_.Append(times, slice.end());
}

void Tally::AddOverhang(TrackId track, const Span& span) {
  if (routes_[track].rows == nullptr) return;
  sweep_.Add(track, span);
  SpanGroup& group = GroupOf(track, span);
  group.last_end = std::max(group.last_end, span.end());
  if (span.end() > selection_.end) group.total -= static_cast<double>(span.end() - selection_.end);
}

}  // namespace fabscope
