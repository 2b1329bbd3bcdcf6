#include "server/analysis/stalls/array_state.h"

#include <algorithm>

#include "base/enum_words.h"
#include "server/analysis/trace/core_work.h"

namespace fabscope::stalls {
namespace {

// A shorter stall at the end of a trace may only be waiting for data that is on its way.
constexpr int64_t kLastingCycles = 64;

}  // namespace

ArrayState::ArrayState(const TraceReader& reader)
    : reader_(reader), cores_(CoresOf(reader.profile())) {
  const stored::v1::Array& array = reader.profile().array();
  // A dump names the port of each stall, and a hardware trace does not.
  is_snapshot_ =
      cores_.empty() || std::ranges::any_of(array.cores(), [](const stored::v1::CoreState& core) {
        return core.stall() != v1::STALL_KIND_UNSPECIFIED;
      });
  for (const stored::v1::CoreState& core : array.cores()) dumped_cores_[KeyOf(core.tile())] = &core;
  for (const stored::v1::LockStatus& lock : array.locks())
    dumped_locks_[{KeyOf(lock.tile()), lock.id()}] = lock.state();
  for (const v1::Track& track : reader.profile().tracks()) {
    if (track.activity() == v1::ACTIVITY_LOCK_STATE)
      lock_tracks_[{KeyOf(track.tile()),
                    static_cast<int32_t>(ParseInt(track.port()).value_or(0))}] = &track;
  }
}

std::vector<TileKey> ArrayState::KnownTiles() const {
  std::vector<TileKey> tiles;
  const auto add = [&](const auto& entry) { tiles.push_back(entry.first); };
  if (is_snapshot_) std::ranges::for_each(dumped_cores_, add);
  if (!is_snapshot_) std::ranges::for_each(cores_, add);
  return tiles;
}

ArrayState::OpenTrack& ArrayState::Open(TrackId track) {
  OpenTrack& open = open_[track];
  if (!open.chunks.empty()) return open;
  const Profile& profile = reader_.profile();
  open.chunks = SelectedChunks(profile, Selection::OfTracks(profile, {track}));
  int64_t spans = 0;
  for (const ChunkPlace& chunk : open.chunks) {
    open.spans_before[chunk.number] = spans;
    spans += profile.chunks(chunk.number).span_count();
  }
  return open;
}

std::optional<std::pair<SpanId, Span>> ArrayState::SpanOn(const v1::Track* track) {
  if (track == nullptr || track->span_count() == 0 || !status_.ok()) return std::nullopt;
  const int64_t cycle = cycle_.value_or(track->traced().end() - 1);
  OpenTrack& open = Open(track->id());
  const auto later = std::ranges::upper_bound(open.chunks, cycle, {}, &ChunkPlace::first_start);
  if (later == open.chunks.begin()) return std::nullopt;
  if (std::exchange(open.number, later[-1].number) != later[-1].number) {
    absl::StatusOr<SpanColumns> spans = ReadCorrected(reader_, open.number);
    status_ = spans.status();
    if (!spans.ok()) return std::nullopt;
    open.spans = *std::move(spans);
  }
  const std::vector<int64_t>& starts = open.spans.column(SpanColumns::kStart);
  const size_t index = std::ranges::upper_bound(starts, cycle) - starts.begin() - 1;
  const Span span = open.spans[index];
  if (cycle >= span.end() || (span.Is(kPulses) && (cycle - span.start) % span.pulse_period() != 0))
    return std::nullopt;
  return std::pair(IdOfSpan(open.number, index), span);
}

std::optional<std::pair<SpanId, Span>> ArrayState::StallOf(const Core& core) {
  for (const auto& [kind, activity] : kStallKinds) {
    const auto stall =
        kind == v1::STALL_KIND_MEMORY ? std::nullopt : SpanOn(core.TrackOf(activity));
    if (stall &&
        (cycle_ || (stall->second.Is(kUnfinished) && stall->second.duration >= kLastingCycles)))
      return stall;
  }
  return std::nullopt;
}

stored::v1::CoreState ArrayState::CoreIn(SpanId id, const Span& stall) {
  const v1::Track& track = TrackOfSpan(reader_.profile(), id);
  stored::v1::CoreState state;
  *state.mutable_tile() = track.tile();
  state.set_stall(StallKindOf(track));
  // Such as "MS0", or "E 2" for a direction and a lock.
  const std::vector<std::string_view> words = Split(reader_.profile().names(stall.detail), ' ');
  state.set_place(std::string(words.front()));
  if (words.size() > 1) state.set_lock(static_cast<int32_t>(ParseInt(words[1]).value_or(0)));
  if (state.stall() != v1::STALL_KIND_LOCK || !cores_.contains(KeyOf(track.tile()))) return state;
  const int32_t chunk = ChunkOfSpan(id);
  const int64_t rank = Open(track.id()).spans_before[chunk] + id - IdOfSpan(chunk, 0);
  if (const int port = PortOfStall(cores_.at(KeyOf(track.tile())), rank); port != kUnknownPort)
    state.set_port(port);
  return state;
}

std::optional<stored::v1::CoreState> ArrayState::CoreAt(const TileKey& tile) {
  if (is_snapshot_ && !cycle_) {
    if (!dumped_cores_.contains(tile)) return std::nullopt;
    stored::v1::CoreState state = *dumped_cores_.at(tile);
    if (state.stall() == v1::STALL_KIND_MEMORY) state.clear_stall();
    return state;
  }
  if (!cores_.contains(tile)) return std::nullopt;
  const Core& core = cores_.at(tile);
  if (const auto stall = StallOf(core)) return CoreIn(stall->first, stall->second);
  stored::v1::CoreState state;
  *state.mutable_tile() = core.longest->tile();
  state.set_finished(core.TrackOf(v1::ACTIVITY_ACTIVE) != nullptr &&
                     !SpanOn(core.TrackOf(v1::ACTIVITY_ACTIVE)));
  const bool is_watched = core.TrackOf(v1::ACTIVITY_LOCK_STALL) != nullptr ||
                          core.TrackOf(v1::ACTIVITY_STREAM_STALL) != nullptr;
  return is_watched || state.finished() ? std::optional(state) : std::nullopt;
}

std::optional<SpanId> ArrayState::StallAt(const TileKey& tile) {
  const auto stall = cores_.contains(tile) ? StallOf(cores_.at(tile)) : std::nullopt;
  return stall ? std::optional(stall->first) : std::nullopt;
}

stored::v1::LockState ArrayState::LockAt(const TileKey& tile, int32_t id) {
  if (is_snapshot_ && !cycle_)
    return dumped_locks_.contains({tile, id}) ? dumped_locks_.at({tile, id})
                                              : stored::v1::LOCK_STATE_UNSPECIFIED;
  if (!lock_tracks_.contains({tile, id})) return stored::v1::LOCK_STATE_UNSPECIFIED;
  const auto held = SpanOn(lock_tracks_.at({tile, id}));
  return held ? EnumOfWord<stored::v1::LockState>(reader_.profile().names(held->second.name))
              : stored::v1::LOCK_STATE_RELEASED_FOR_WRITE;
}

}  // namespace fabscope::stalls
