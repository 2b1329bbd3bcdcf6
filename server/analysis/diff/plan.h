// What a diff settles before it aligns any span: the tracks, the spans and the offset.
#pragma once

#include "server/analysis/diff/track_groups.h"
#include "server/model/clock.h"
#include "server/model/limits.h"

namespace fabscope::diff {

struct DiffPlan {
  // The traces must outlive the plan.
  static absl::StatusOr<DiffPlan> Make(Both<const TraceReader*> traces,
                                       const v1::Comparison& comparison, const Limits& limits);

  const Profile& profile(Side side) const { return traces[side]->profile(); }
  v1::TimeUnit unit() const { return UnitOf(axis); }

  // About how much memory it holds.
  size_t Bytes() const;

  // Selected or not, in the order of their first starts.
  std::vector<ChunkPlace> ChunksOf(const TrackGroup& group, Side side) const;

  // Safe to call from several threads.
  absl::StatusOr<Alignment> Align(const TrackGroup& group) const;

  v1::SpanPair DescribeStep(size_t group, const Alignment& alignment, const Match& step) const;

  Both<const TraceReader*> traces{};
  Vocabulary vocabulary;
  // Whether both runs have spans. If not, all that follows is empty.
  bool has_traces = false;
  // The kind of time that the window, the offset and the time map are in.
  v1::ClockKind axis = v1::CLOCK_KIND_HOST;
  Both<std::vector<std::vector<ChunkPlace>>> chunks_by_track;
  // Those that the filter chose.
  std::vector<TrackGroup> groups;
  Both<Selection> selections;
  int64_t offset = 0;
  std::string offset_basis;
  Limits limits;
};

}  // namespace fabscope::diff
