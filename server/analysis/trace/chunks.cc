#include "server/analysis/trace/chunks.h"

#include <algorithm>

#include "base/status.h"
#include "server/model/clock.h"
#include "server/model/name_ranges.h"

namespace fabscope {
namespace {

const v1::Clock& ClockOfChunk(const Profile& profile, int32_t chunk) {
  return profile.clocks(profile.tracks(profile.chunks(chunk).track()).clock());
}

}  // namespace

ChunkPlace PlaceOfChunk(const Profile& profile, int32_t number) {
  const stored::v1::ChunkInfo& chunk = profile.chunks(number);
  const v1::Clock& clock = ClockOfChunk(profile, number);
  return {Corrected(clock, chunk.first_start()), number, Corrected(clock, chunk.last_start()),
          Corrected(clock, chunk.last_end())};
}

bool MayHoldSelected(const Profile& profile, const ChunkPlace& place, const Selection& selection) {
  // The extra tick lets in an instant at the chunk's very end.
  return selection.Touches(place.first_start, place.last_end + 1) &&
         (selection.names.empty() ||
          MayHoldName(profile.chunks(place.number), selection.names, true));
}

std::vector<ChunkPlace> SelectedChunks(const Profile& profile, const Selection& selection) {
  std::vector<ChunkPlace> places;
  if (!selection.names.empty() && std::ranges::count(selection.names, true) == 0) return places;
  for (int32_t number = 0; number < profile.chunks_size(); ++number) {
    if (!selection.tracks[profile.chunks(number).track()]) continue;
    const ChunkPlace place = PlaceOfChunk(profile, number);
    if (MayHoldSelected(profile, place, selection)) places.push_back(place);
  }
  std::ranges::sort(places);
  return places;
}

std::vector<std::vector<ChunkPlace>> ChunksByTrack(const Profile& profile) {
  std::vector<std::vector<ChunkPlace>> by_track(profile.tracks_size());
  for (int32_t number = 0; number < profile.chunks_size(); ++number)
    by_track[profile.chunks(number).track()].push_back(PlaceOfChunk(profile, number));
  for (std::vector<ChunkPlace>& places : by_track) std::ranges::sort(places);
  return by_track;
}

absl::StatusOr<SpanColumns> ReadCorrected(const TraceReader& reader, int32_t chunk) {
  ASSIGN_OR_RETURN(SpanColumns spans, reader.ReadChunk(ChunkKind::kSpans, chunk));
  const v1::Clock& clock = ClockOfChunk(reader.profile(), chunk);
  if (!clock.has_correction()) return spans;
  std::vector<int64_t>& starts = spans.column(SpanColumns::kStart);
  std::vector<int64_t>& durations = spans.column(SpanColumns::kDuration);
  for (size_t i = 0; i < spans.size(); ++i) {
    const int64_t end = Corrected(clock, starts[i] + durations[i]);
    starts[i] = Corrected(clock, starts[i]);
    durations[i] = end - starts[i];
  }
  return spans;
}

absl::StatusOr<Span> ReadSpan(const TraceReader& reader, SpanId id) {
  const Profile& profile = reader.profile();
  const size_t index = id % kMaxChunkSpans;
  if (id < 0 || id >= IdOfSpan(profile.chunks_size(), 0) ||
      std::cmp_greater_equal(index, profile.chunks(ChunkOfSpan(id)).span_count())) {
    return Fail(v1::ERROR_REASON_NOT_FOUND, "the run has no span {}; `fabscope spans` lists them",
                id);
  }
  ASSIGN_OR_RETURN(const SpanColumns spans, ReadCorrected(reader, ChunkOfSpan(id)));
  return spans[index];
}

v1::Span DescribeSpan(const Profile& profile, SpanId id, const Span& span) {
  v1::Span described;
  described.set_id(id);
  const v1::Track& track = TrackOfSpan(profile, id);
  described.set_track(track.id());
  described.set_name(profile.names(span.name));
  described.set_start(span.start);
  described.set_duration(span.duration);
  described.set_instant(span.Is(kInstant));
  described.set_detail(profile.names(span.detail));

  if (track.role() == v1::TRACK_ROLE_COUNTER) described.set_value(span.sample());
  described.set_unfinished(span.Is(kUnfinished));
  if (span.Is(kPulses)) described.set_pulses(span.amount);
  if (span.Is(kHasBytes)) described.set_bytes(span.amount);
  if (HasAddress(track, span)) described.set_address(static_cast<uint64_t>(span.address));
  return described;
}

}  // namespace fabscope
