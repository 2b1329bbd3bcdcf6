#include "server/import/spans/trace_builder.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "server/import/past_limit.h"
#include "server/model/name_ranges.h"

namespace fabscope {
namespace {

// Nothing if no event has a number.
std::optional<stored::v1::EventRange> RangeOfEvents(const SpanColumns& spans) {
  int64_t first = INT64_MAX;
  int64_t last = 0;
  for (const size_t column : {SpanColumns::kStartEvent, SpanColumns::kEndEvent}) {
    for (const int64_t event : spans.column(column)) {
      first = event > 0 ? std::min(first, event) : first;
      last = std::max(last, event);
    }
  }
  if (last == 0) return std::nullopt;
  stored::v1::EventRange range;
  range.set_first(first);
  range.set_last(last);
  return range;
}

// `spans` is sorted. Neither end counts.
int32_t CountStartsBetween(const SpanColumns& spans, int64_t first, int64_t last) {
  const std::vector<int64_t>& starts = spans.column(SpanColumns::kStart);
  const ptrdiff_t count =
      std::ranges::lower_bound(starts, last) - std::ranges::upper_bound(starts, first);
  return static_cast<int32_t>(std::max<ptrdiff_t>(count, 0));
}

}  // namespace

TraceBuilder::TraceBuilder(Profile& profile, SpanSink& sink, const Limits& limits)
    : profile_(profile), sink_(sink), limits_(limits) {
  Clock("host", v1::CLOCK_KIND_HOST);
  Name("");
}

ClockId TraceBuilder::Clock(const std::string& name, v1::ClockKind kind) {
  for (ClockId id = 0; id < profile_.clocks_size(); ++id) {
    if (profile_.clocks(id).name() == name) return id;
  }
  if (profile_.clocks_size() >= limits_.clocks) {
    ExceedLimit("devices and clocks", &Limits::clocks);
    return kHostClock;
  }
  v1::Clock& clock = *profile_.add_clocks();
  clock.set_name(name);
  clock.set_kind(kind);
  if (kind != v1::CLOCK_KIND_CYCLES) {
    clock.set_period_ns_numerator(1);
    clock.set_period_ns_denominator(1);
  }
  return profile_.clocks_size() - 1;
}

TrackId TraceBuilder::Track(v1::Track description, std::string_view variant) {
  std::pair key(description.clock(),
                std::vector<std::string>(description.path().begin(), description.path().end()));
  key.second.push_back(ToText(variant, 200));
  if (const auto found = tracks_.find(key); found != tracks_.end()) return found->second;
  const TrackId id = profile_.tracks_size();
  name_bytes_ += static_cast<int64_t>(description.ByteSizeLong());
  if (id >= limits_.tracks) ExceedLimit("tracks", &Limits::tracks);
  if (name_bytes_ > limits_.name_bytes) ExceedLimit("bytes of names", &Limits::name_bytes);
  description.set_id(id);
  *profile_.add_tracks() = std::move(description);
  buffers_.emplace_back();
  flushed_.emplace_back();
  return tracks_[std::move(key)] = id;
}

NameId TraceBuilder::Name(std::string_view bytes) {
  if (const auto found = names_.find(AbslView(bytes)); found != names_.end()) return found->second;
  const NameId id = profile_.names_size();
  name_bytes_ += std::ssize(bytes);
  if (id >= limits_.names) ExceedLimit("distinct names", &Limits::names);
  if (name_bytes_ > limits_.name_bytes) ExceedLimit("bytes of names", &Limits::name_bytes);
  profile_.add_names(ToText(bytes));
  return names_[AbslView(bytes)] = id;
}

void TraceBuilder::AddLink(v1::Layer layer, int64_t end_event, int64_t start_event) {
  if (layer != links_layer_ || links_.size() == kMaxChunkSpans) FlushLinks();
  links_layer_ = layer;
  links_.Add({.start_event = start_event, .end_event = end_event});
}

bool TraceBuilder::HasSpans(TrackId track) const {
  return profile_.tracks(track).span_count() > 0 || buffers_[track].size() > 0;
}

bool TraceBuilder::HasAnySpans() const { return buffered_spans_ > 0 || profile_.chunks_size() > 0; }

void TraceBuilder::MarkLoss(TrackId id, std::string_view reason) {
  if (track(id).loss().empty()) track(id).set_loss(std::string(reason));
}

absl::Status TraceBuilder::Finish() {
  for (TrackId track = 0; track < profile_.tracks_size(); ++track) Flush(track);
  FlushLinks();
  return status_;
}

void TraceBuilder::Flush(TrackId id) {
  SpanColumns& spans = buffers_[id];
  if (spans.size() == 0) return;
  spans.Sort();
  const auto count = static_cast<int32_t>(spans.size());
  int64_t last_end = spans[0].end();
  for (size_t i = 1; i < spans.size(); ++i) last_end = std::max(last_end, spans[i].end());

  stored::v1::ChunkInfo& chunk = *profile_.add_chunks();
  chunk.set_track(id);
  chunk.set_span_count(count);
  chunk.set_first_start(spans[0].start);
  chunk.set_last_end(last_end);
  chunk.set_last_start(spans[count - 1].start);
  StartRange& flushed = flushed_[id];
  chunk.set_interleaved_span_count(CountStartsBetween(spans, flushed.first, flushed.last));
  flushed = {std::min(flushed.first, chunk.first_start()),
             std::max(flushed.last, chunk.last_start())};
  SetNameRanges(spans, chunk);
  if (const auto events = RangeOfEvents(spans)) *chunk.mutable_events() = *events;
  track(id).set_span_count(track(id).span_count() + count);
  if (status_.ok())
    status_ = sink_.WriteChunk(ChunkKind::kSpans, profile_.chunks_size() - 1, spans);
  buffered_spans_ -= count;
  // A track may never be heard of again, so only a few keep their memory for the next chunk.
  if (buffers_.size() * kMaxChunkSpans <= kMaxBufferedSpans) {
    spans.Clear();
  } else {
    spans = SpanColumns();
  }
}

void TraceBuilder::FlushLargest() {
  const int64_t mean = buffered_spans_ / std::ranges::count_if(buffers_, &SpanColumns::size);
  for (TrackId track = 0; track < profile_.tracks_size(); ++track) {
    if (static_cast<int64_t>(buffers_[track].size()) >= mean) Flush(track);
  }
}

void TraceBuilder::FlushLinks() {
  if (const auto events = RangeOfEvents(links_); events && status_.ok()) {
    stored::v1::LinkChunkInfo& chunk = *profile_.add_link_chunks();
    chunk.set_layer(links_layer_);
    *chunk.mutable_events() = *events;
    status_ = sink_.WriteChunk(ChunkKind::kLinks, profile_.link_chunks_size() - 1, links_);
  }
  links_.Clear();
}

void TraceBuilder::ExceedLimit(std::string_view what, int64_t Limits::* limit) {
  status_.Update(PastLimit(limit, "the run has more than {} {}", limits_.*limit, what));
}

}  // namespace fabscope
