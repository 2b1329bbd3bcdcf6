#include "server/analysis/sql/span_source.h"

#include "base/enum_words.h"
#include "server/analysis/trace/layers.h"
#include "server/model/clock.h"

namespace fabscope::sql {
namespace {

Selection AllSpansOf(const Profile& profile) {
  return {.tracks = std::vector<bool>(profile.tracks_size(), true)};
}

TrackFacts FactsOfTrack(const Profile& profile, const v1::Track& track) {
  const v1::Clock& clock = profile.clocks(track.clock());
  TrackFacts facts{.ns_per_tick = NsPerTick(clock)};
  facts.cells[kTrack] = PathOf(track);
  facts.cells[kRole] = WordOf(track.role());
  facts.cells[kClock] = IsOnHostAxis(clock) ? "host" : clock.name();
  facts.cells[kUnit] = UnitOf(clock) == v1::TIME_UNIT_CYCLES ? "cycles" : "ns";
  facts.cells[kLayer] = WordOf(track.layer());
  facts.cells[kTrackId] = int64_t{track.id()};
  facts.cells[kActivity] = WordOf(track.activity());
  facts.cells[kDevice] = track.device();
  facts.cells[kKernel] = track.kernel();
  facts.cells[kComputeUnit] = track.compute_unit();
  const bool has_layers =
      track.role() == v1::TRACK_ROLE_HOST_TRANSFER || track.role() == v1::TRACK_ROLE_KERNEL_ENQUEUE;
  facts.cells[kCounted] = int64_t{has_layers ? 0 : 1};
  return facts;
}

}  // namespace

SpanSource::SpanSource(const TraceReader& reader)
    : reader_(reader), tracks_read_(reader.profile().tracks_size()) {
  for (const v1::Track& track : profile().tracks())
    tracks_.push_back(FactsOfTrack(profile(), track));
  for (const v1::TrackRole role : {v1::TRACK_ROLE_HOST_TRANSFER, v1::TRACK_ROLE_KERNEL_ENQUEUE}) {
    for (const TrackId id : TopLayerTracks(profile(), role))
      tracks_[id].cells[kCounted] = int64_t{1};
  }
  for (const ChunkPlace& place : SelectedChunks(profile(), AllSpansOf(profile())))
    tracks_[profile().chunks(place.number).track()].chunks.push_back(place);
}

std::shared_ptr<const SpanColumns> SpanSource::Chunk(int32_t number) {
  constexpr size_t kKeptChunks = 32;
  const auto known =
      std::ranges::find(recent_, number, [](const auto& entry) { return entry.first; });
  if (known != recent_.end()) {
    recent_.splice(recent_.begin(), recent_, known);
    return known->second;
  }
  absl::StatusOr<SpanColumns> spans = ReadCorrected(reader_, number);
  status_.Update(spans.status());
  if (!spans.ok()) return nullptr;
  ++chunks_read_;
  tracks_read_[profile().chunks(number).track()] = true;
  if (recent_.size() == kKeptChunks) recent_.pop_back();
  return recent_.emplace_front(number, std::make_shared<const SpanColumns>(*std::move(spans)))
      .second;
}

const std::vector<Dependency>& SpanSource::Dependencies() {
  if (dependencies_) return *dependencies_;
  absl::StatusOr<std::vector<Dependency>> all = ListDependencies(reader_, AllSpansOf(profile()));
  status_.Update(all.status());
  return dependencies_.emplace(std::move(all).value_or(std::vector<Dependency>()));
}

}  // namespace fabscope::sql
