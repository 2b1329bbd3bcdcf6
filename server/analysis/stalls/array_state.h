// What the cores and locks of an array do at one moment, by a trace or by a status dump.
#pragma once

#include "server/analysis/trace/cores.h"

namespace fabscope::stalls {

// Reads only what is asked for. The first error sticks, and every answer is then unknown.
class ArrayState {
 public:
  // Stands at the end of the run. The reader must outlive this.
  explicit ArrayState(const TraceReader& reader);

  void MoveTo(int64_t cycle) { cycle_ = cycle; }

  // Whether the state comes from a dump or from warnings, which show no history.
  bool is_snapshot() const { return is_snapshot_; }
  const std::map<TileKey, Core>& cores() const { return cores_; }
  std::vector<TileKey> KnownTiles() const;

  // Nothing if the files do not show the core. Memory stalls pass by themselves, and count as
  // running.
  std::optional<stored::v1::CoreState> CoreAt(const TileKey& tile);
  // The span of the stall that CoreAt shows.
  std::optional<SpanId> StallAt(const TileKey& tile);
  stored::v1::LockState LockAt(const TileKey& tile, int32_t id);

  // As the core stands during this stall.
  stored::v1::CoreState CoreIn(SpanId id, const Span& stall);

  const absl::Status& status() const { return status_; }

 private:
  // The chunks of a track, and the last one that was read.
  struct OpenTrack {
    std::vector<ChunkPlace> chunks;
    // By the number of a chunk: the spans in those before it.
    std::map<int32_t, int64_t> spans_before;
    int32_t number = -1;
    SpanColumns spans;
  };

  OpenTrack& Open(TrackId track);
  std::optional<std::pair<SpanId, Span>> SpanOn(const v1::Track* track);
  std::optional<std::pair<SpanId, Span>> StallOf(const Core& core);

  const TraceReader& reader_;
  std::map<TileKey, Core> cores_;
  bool is_snapshot_;
  std::map<TileKey, const stored::v1::CoreState*> dumped_cores_;
  std::map<std::pair<TileKey, int32_t>, stored::v1::LockState> dumped_locks_;
  std::map<std::pair<TileKey, int32_t>, const v1::Track*> lock_tracks_;
  // Nothing at the end, which each track has its own of.
  std::optional<int64_t> cycle_;
  std::map<TrackId, OpenTrack> open_;
  absl::Status status_;
};

}  // namespace fabscope::stalls
