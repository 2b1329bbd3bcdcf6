// Collects the clocks, tracks, names and spans of a run, and hands the spans on in chunks.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/status/status.h>

#include "base/text.h"
#include "server/model/chunk_codec.h"
#include "server/model/limits.h"
#include "server/model/trace.h"

namespace fabscope {

// The first failure, such as a limit, sticks: later calls do nothing harmful, so that a parser
// need only look at status() once per line. Memory is bounded however many tracks there are.
class TraceBuilder {
 public:
  // All three must outlive the builder.
  TraceBuilder(Profile& profile, SpanSink& sink, const Limits& limits);

  // The clock of this name, which counts nanoseconds or cycles, as its kind says. Added if it is
  // new.
  ClockId Clock(const std::string& name, v1::ClockKind kind);

  // The track with this path and clock. Added, as described, if it is new. Where two tracks have
  // both in common, `variant` tells them apart.
  TrackId Track(v1::Track description, std::string_view variant = "");
  v1::Track& track(TrackId id) { return *profile_.mutable_tracks(id); }

  // `bytes` need not be text.
  NameId Name(std::string_view bytes);
  bool HasName(std::string_view bytes) const { return names_.contains(AbslView(bytes)); }

  // In any order.
  [[gnu::always_inline]] void Add(TrackId track, const Span& span) {
    SpanColumns& buffer = buffers_[track];
    buffer.Add(span);
    // The processor follows only a few streams by itself, and each track has three.
    for (const size_t column : {SpanColumns::kStart, SpanColumns::kDuration, SpanColumns::kName})
      FetchPastEnd(buffer.column(column));
    ++buffered_spans_;
    if (buffer.size() == kMaxChunkSpans) Flush(track);
    if (buffered_spans_ > kMaxBufferedSpans) FlushLargest();
  }

  // Says that the span with `start_event` waited for the one with `end_event`, both of `layer`.
  void AddLink(v1::Layer layer, int64_t end_event, int64_t start_event);

  // Whether a track has any span yet.
  bool HasSpans(TrackId track) const;
  bool HasAnySpans() const;

  // Says why spans may be missing, unless the track already has a reason.
  void MarkLoss(TrackId id, std::string_view reason);

  absl::Status Finish();

  const absl::Status& status() const { return status_; }

 private:
  static constexpr int64_t kMaxBufferedSpans = 600'000;

  // Of the spans in a track's chunks so far.
  struct StartRange {
    int64_t first = INT64_MAX;
    int64_t last = INT64_MIN;
  };

  [[gnu::always_inline]] static void FetchPastEnd(const std::vector<int64_t>& values) {
    __builtin_prefetch(values.data() + std::min(values.size() + 16, values.capacity()), 1);
  }

  void Flush(TrackId id);
  void FlushLargest();
  void FlushLinks();
  void ExceedLimit(std::string_view what, int64_t Limits::* limit);

  Profile& profile_;
  SpanSink& sink_;
  const Limits& limits_;
  absl::flat_hash_map<std::string, NameId> names_;
  int64_t name_bytes_ = 0;
  absl::flat_hash_map<std::pair<ClockId, std::vector<std::string>>, TrackId> tracks_;
  std::vector<SpanColumns> buffers_;
  std::vector<StartRange> flushed_;
  int64_t buffered_spans_ = 0;
  SpanColumns links_;
  v1::Layer links_layer_ = v1::LAYER_UNSPECIFIED;
  absl::Status status_;
};

}  // namespace fabscope
