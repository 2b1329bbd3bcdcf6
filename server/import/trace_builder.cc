#include "server/import/trace_builder.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"

namespace fabscope {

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
    ExceedLimit("devices and clocks", limits_.clocks);
    return kHostClock;
  }
  v1::Clock& clock = *profile_.add_clocks();
  clock.set_name(name);
  clock.set_kind(kind);
  clock.set_period_ns_numerator(1);
  clock.set_period_ns_denominator(1);
  return profile_.clocks_size() - 1;
}

TrackId TraceBuilder::Track(v1::Track description) {
  std::pair key(description.clock(),
                std::vector<std::string>(description.path().begin(), description.path().end()));
  if (const auto found = tracks_.find(key); found != tracks_.end()) return found->second;
  const TrackId id = profile_.tracks_size();
  name_bytes_ += static_cast<int64_t>(description.ByteSizeLong());
  if (id >= limits_.tracks) ExceedLimit("tracks", limits_.tracks);
  if (name_bytes_ > limits_.name_bytes) ExceedLimit("bytes of names", limits_.name_bytes);
  description.set_id(id);
  *profile_.add_tracks() = std::move(description);
  buffers_.emplace_back();
  return tracks_[std::move(key)] = id;
}

NameId TraceBuilder::Name(std::string_view bytes) {
  if (const auto found = names_.find(AbslView(bytes)); found != names_.end()) return found->second;
  const NameId id = profile_.names_size();
  name_bytes_ += std::ssize(bytes);
  if (id >= limits_.names) ExceedLimit("distinct names", limits_.names);
  if (name_bytes_ > limits_.name_bytes) ExceedLimit("bytes of names", limits_.name_bytes);
  profile_.add_names(ToText(bytes));
  return names_[AbslView(bytes)] = id;
}

bool TraceBuilder::HasSpans(TrackId track) const {
  return profile_.tracks(track).span_count() > 0 || buffers_[track].size() > 0;
}

void TraceBuilder::MarkLoss(TrackId id, std::string_view reason) {
  if (track(id).loss().empty()) track(id).set_loss(std::string(reason));
}

absl::Status TraceBuilder::Finish() {
  for (TrackId track = 0; track < profile_.tracks_size(); ++track) Flush(track);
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
  track(id).set_span_count(track(id).span_count() + count);
  if (status_.ok()) status_ = sink_.WriteChunk(profile_.chunks_size() - 1, spans);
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

void TraceBuilder::ExceedLimit(std::string_view what, int64_t limit) {
  status_.Update(Fail(v1::ERROR_REASON_LIMIT_EXCEEDED, "the run has more than {} {}", limit, what));
}

}  // namespace fabscope
