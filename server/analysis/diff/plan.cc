#include "server/analysis/diff/plan.h"

#include <set>

#include "base/enum_words.h"
#include "base/status.h"
#include "present/figures.h"
#include "server/analysis/diff/iteration_alignment.h"
#include "server/analysis/diff/offset.h"
#include "server/analysis/trace/cores.h"
#include "server/analysis/trace/trigger.h"

namespace fabscope::diff {
namespace {

std::string_view AxisTitle(v1::ClockKind axis) {
  if (axis == v1::CLOCK_KIND_CYCLES) return "AI Engine cycles";
  return axis == v1::CLOCK_KIND_SIMULATED ? "simulated time" : "wall time";
}

// The kind of time of the window's clock, or without a window, one that both runs have.
absl::StatusOr<v1::ClockKind> ChooseAxis(const DiffPlan& plan, const Selection& window,
                                         bool is_chosen) {
  Both<std::set<v1::ClockKind>> axes;
  for (const Side side : kSides) {
    for (const v1::Track& track : plan.profile(side).tracks()) {
      if (track.span_count() > 0)
        axes[side].insert(AxisOf(plan.profile(side).clocks(track.clock())));
    }
  }
  const v1::ClockKind wanted = AxisOf(plan.profile(kBase).clocks(window.axis));
  if (axes[kCandidate].contains(wanted)) return wanted;
  for (const v1::ClockKind axis : axes[kBase]) {
    if (!is_chosen && axes[kCandidate].contains(axis)) return axis;
  }
  return Fail(v1::ERROR_REASON_DIFFERENT_CLOCKS,
              "the base is traced in {} and the candidate in {}, which cannot be compared; choose "
              "two runs of one kind",
              AxisTitle(wanted), AxisTitle(*axes[kCandidate].begin()));
}

void ApplyFilter(const v1::SpanFilter& filter, bool on_one_axis, DiffPlan& plan) {
  std::erase_if(plan.groups, [&](const TrackGroup& group) {
    const auto matches = [&](Side side) {
      return std::ranges::any_of(group.tracks[side], [&](TrackId track) {
        return MatchesAny(PathOf(plan.profile(side).tracks(track)), filter.tracks());
      });
    };
    return (on_one_axis && group.axis != plan.axis) || std::ranges::none_of(kSides, matches);
  });
  Both<std::vector<bool>> names;
  if (!filter.names().empty()) {
    names = plan.vocabulary.NamesWhere(
        [&](const std::string& name) { return MatchesAny(name, filter.names()); });
  }
  for (const Side side : kSides) {
    std::vector<TrackId> tracks;
    for (const TrackGroup& group : plan.groups)
      std::ranges::copy(group.tracks[side], std::back_inserter(tracks));
    plan.selections[side] = Selection::OfTracks(plan.profile(side), tracks);
    plan.selections[side].names = std::move(names[side]);
  }
}

void ApplyWindow(const Selection& window, DiffPlan& plan) {
  for (const Side side : kSides) {
    const int64_t shift = side == kCandidate ? plan.offset : 0;
    if (window.start != INT64_MIN) plan.selections[side].start = window.start + shift;
    if (window.end != INT64_MAX) plan.selections[side].end = window.end + shift;
  }
}

int64_t SpansInChunks(const Profile& profile, const std::vector<ChunkPlace>& chunks) {
  int64_t count = 0;
  for (const ChunkPlace& chunk : chunks) count += profile.chunks(chunk.number).span_count();
  return count;
}

absl::StatusOr<Lane> LoadLane(const DiffPlan& plan, const TrackGroup& group, Side side) {
  const Selection& selection = plan.selections[side];
  std::vector<ChunkPlace> chunks = plan.ChunksOf(group, side);
  std::erase_if(chunks, [&](const ChunkPlace& chunk) {
    return !MayHoldSelected(plan.profile(side), chunk, selection);
  });
  Lane lane;
  if (selection.names.empty()) lane.reserve(SpansInChunks(plan.profile(side), chunks));
  for (const ChunkPlace& chunk : chunks) {
    ASSIGN_OR_RETURN(const SpanColumns spans, ReadCorrected(*plan.traces[side], chunk.number));
    for (size_t i = 0; i < spans.size(); ++i) {
      const Span span = spans[i];
      if (!selection.Has(span)) continue;
      lane.push_back({span.start, span.duration, IdOfSpan(chunk.number, i), span.name,
                      group.fixed_name.empty() ? plan.vocabulary.SymbolOf(side, span.name) : 0});
    }
  }
  // Spans that start together get an order that does not depend on their files.
  const auto before = [](const LaneSpan& a, const LaneSpan& b) {
    return std::tie(a.start, b.duration, a.symbol, a.id) <
           std::tie(b.start, a.duration, b.symbol, b.id);
  };
  if (!std::ranges::is_sorted(lane, before)) std::ranges::stable_sort(lane, before);
  return lane;
}

// Empty unless the side has one track, with the stalls of a core whose iterations are marked.
absl::StatusOr<std::vector<int64_t>> IterationStarts(const DiffPlan& plan, const TrackGroup& group,
                                                     Side side) {
  if (group.tracks[side].size() != 1) return std::vector<int64_t>();
  const v1::Track& track = plan.profile(side).tracks(group.tracks[side].front());
  if (StallKindOf(track) == v1::STALL_KIND_UNSPECIFIED) return std::vector<int64_t>();
  const std::map<TileKey, Core> cores = CoresOf(plan.profile(side));
  const auto core = cores.find(KeyOf(track.tile()));
  if (core == cores.end()) return std::vector<int64_t>();
  ASSIGN_OR_RETURN(Iterations iterations,
                   IterationsOf(*plan.traces[side], core->second, plan.selections[side]));
  return std::move(iterations.starts);
}

}  // namespace

absl::StatusOr<DiffPlan> DiffPlan::Make(Both<const TraceReader*> traces,
                                        const v1::Comparison& comparison, const Limits& limits) {
  DiffPlan plan{.traces = traces};
  ASSIGN_OR_RETURN(
      plan.vocabulary,
      Vocabulary::Of({&plan.profile(kBase), &plan.profile(kCandidate)}, comparison.renames()));
  ASSIGN_OR_RETURN(const v1::Window resolved, ResolveWindow(*traces[kBase], comparison.window()));
  ASSIGN_OR_RETURN(const Selection window, Selection::Of(plan.profile(kBase), resolved, {}));
  const bool on_one_axis = window.has_window() || !comparison.window().clock().empty();
  for (const Side side : kSides) {
    if (!plan.profile(side).chunks().empty()) continue;
    if (!on_one_axis && !comparison.has_offset() && !comparison.has_anchor() &&
        comparison.filter().tracks().empty())
      return plan;
    return Fail(v1::ERROR_REASON_NO_DATA,
                "the {} has no trace, so there is no window, track, offset or anchor to choose; "
                "leave those out to compare the summaries",
                NameOf(side));
  }
  plan.has_traces = true;
  for (const Side side : kSides) plan.chunks_by_track[side] = ChunksByTrack(plan.profile(side));
  ASSIGN_OR_RETURN(plan.axis, ChooseAxis(plan, window, on_one_axis));
  if (comparison.offset_unit() != v1::TIME_UNIT_UNSPECIFIED &&
      comparison.offset_unit() != plan.unit()) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "these traces count {}; give the offset in those",
                WordOf(plan.unit()));
  }
  ASSIGN_OR_RETURN(plan.groups, GroupTracks(traces, plan.vocabulary));
  ASSIGN_OR_RETURN(const Offset offset, FindOffset(plan, comparison));
  plan.offset = offset.ticks;
  plan.offset_basis = offset.basis;
  if (comparison.window().has_trigger() && !comparison.has_offset() && !comparison.has_anchor()) {
    ASSIGN_OR_RETURN(const v1::Window own, ResolveWindow(*traces[kCandidate], comparison.window()));
    plan.offset = own.start() - resolved.start();
    plan.offset_basis = "the trigger";
  }
  ApplyFilter(comparison.filter(), on_one_axis, plan);
  ApplyWindow(window, plan);
  plan.limits = limits;
  for (const Side side : kSides) {
    const int64_t count = SpansInChunks(plan.profile(side),
                                        SelectedChunks(plan.profile(side), plan.selections[side]));
    if (count <= limits.diff_spans) continue;
    return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED,
                "a diff takes at most {} spans of each run, and the {} has {}; choose a window or "
                "some tracks",
                Grouped(limits.diff_spans), NameOf(side), Grouped(count));
  }
  return plan;
}

size_t DiffPlan::Bytes() const {
  // What the allocator takes for a short list or text.
  constexpr size_t kSmallBlock = 32;
  size_t bytes = 0;
  for (const TrackGroup& group : groups)
    bytes += sizeof(group) + group.label.size() + 4 * kSmallBlock;
  for (const Side side : kSides) {
    for (const std::string& name : profile(side).names()) bytes += kSmallBlock + name.size();
    for (const std::vector<ChunkPlace>& chunks : chunks_by_track[side])
      bytes +=
          sizeof(std::vector<ChunkPlace>) + kSmallBlock + chunks.capacity() * sizeof(ChunkPlace);
  }
  return bytes;
}

std::vector<ChunkPlace> DiffPlan::ChunksOf(const TrackGroup& group, Side side) const {
  std::vector<ChunkPlace> chunks;
  for (const TrackId track : group.tracks[side])
    std::ranges::copy(chunks_by_track[side][track], std::back_inserter(chunks));
  std::ranges::sort(chunks);
  return chunks;
}

absl::StatusOr<Alignment> DiffPlan::Align(const TrackGroup& group) const {
  Both<Lane> lanes;
  Both<std::vector<int64_t>> starts;
  for (const Side side : kSides) {
    ASSIGN_OR_RETURN(lanes[side], LoadLane(*this, group, side));
    ASSIGN_OR_RETURN(starts[side], IterationStarts(*this, group, side));
  }
  if (!starts[kBase].empty() && !starts[kCandidate].empty())
    return AlignByIterations(std::move(lanes), starts);
  const bool has_own_axis =
      group.axis != axis && !lanes[kBase].empty() && !lanes[kCandidate].empty();
  const int64_t expected =
      has_own_axis ? lanes[kCandidate].front().start - lanes[kBase].front().start : offset;
  return AlignLanes(std::move(lanes), expected);
}

v1::SpanPair DiffPlan::DescribeStep(size_t group, const Alignment& alignment,
                                    const Match& step) const {
  v1::SpanPair pair;
  pair.set_match(static_cast<int32_t>(group));
  pair.set_kind(KindOfStep(step));
  pair.set_unit(UnitOf(groups[group].axis));
  for (const Side side : kSides) {
    const int32_t position = PositionOn(side, step);
    if (position == Alignment::kAbsent) continue;
    const LaneSpan& span = alignment.lanes[side][position];
    v1::Span& described = *(side == kBase ? pair.mutable_base() : pair.mutable_candidate());
    described = DescribeSpan(profile(side), span.id,
                             {.start = span.start, .duration = span.duration, .name = span.name});
    described.clear_value();
    if (alignment.unplaced[side][position]) pair.set_unplaced(true);
  }
  return pair;
}

}  // namespace fabscope::diff
