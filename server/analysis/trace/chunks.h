// Finding and reading the chunks of a trace, and naming the spans in them.
#pragma once

#include <vector>

#include "server/analysis/trace/selection.h"
#include "server/model/chunk_codec.h"

namespace fabscope {

// Where a chunk lies, in corrected times.
struct ChunkPlace {
  int64_t first_start = 0;
  int32_t number = 0;
  int64_t last_start = 0;
  int64_t last_end = 0;

  friend auto operator<=>(const ChunkPlace&, const ChunkPlace&) = default;
};

ChunkPlace PlaceOfChunk(const Profile& profile, int32_t number);

// By its times and names, whatever its track.
bool MayHoldSelected(const Profile& profile, const ChunkPlace& place, const Selection& selection);

// The chunks that may hold selected spans, in the order of their first starts.
std::vector<ChunkPlace> SelectedChunks(const Profile& profile, const Selection& selection);

// All chunks in that order, for work that takes the tracks one by one.
std::vector<std::vector<ChunkPlace>> ChunksByTrack(const Profile& profile);

// Every span of a chunk, with its clock's correction applied.
absl::StatusOr<SpanColumns> ReadCorrected(const TraceReader& reader, int32_t chunk);

// Says where a span is stored: its chunk, and its place in that.
using SpanId = int64_t;

inline SpanId IdOfSpan(int32_t chunk, size_t index) {
  return static_cast<SpanId>(chunk * kMaxChunkSpans + index);
}

inline int32_t ChunkOfSpan(SpanId id) { return static_cast<int32_t>(id / kMaxChunkSpans); }

inline const v1::Track& TrackOfSpan(const Profile& profile, SpanId id) {
  return profile.tracks(profile.chunks(ChunkOfSpan(id)).track());
}

// With corrected times. An id that the run does not have is a NOT_FOUND error.
absl::StatusOr<Span> ReadSpan(const TraceReader& reader, SpanId id);

// A buffer can lie at 0, and then only its bank shows that the address is known.
inline bool HasAddress(const v1::Track& track, const Span& span) {
  return track.role() == v1::TRACK_ROLE_HOST_TRANSFER &&
         (span.address != 0 || span.detail != kNoName);
}

v1::Span DescribeSpan(const Profile& profile, SpanId id, const Span& span);

}  // namespace fabscope
