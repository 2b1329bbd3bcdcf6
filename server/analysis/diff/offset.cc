#include "server/analysis/diff/offset.h"

#include <cmath>

#include "base/status.h"
#include "base/text.h"
#include "server/analysis/trace/span_search.h"

namespace fabscope::diff {
namespace {

constexpr size_t kHeadSpans = 32;
constexpr size_t kMaxHeads = 8;
// So many of a track's first spans are each tried as the partner of the other side's.
constexpr size_t kTriedSpans = 4;
constexpr int32_t kMaxOccurrence = 1'000'000;

// Set-up varies by minutes, so the work decides, and host calls only where nothing else is traced.
struct Landmark {
  v1::TrackRole role;
  std::string_view title;
};

constexpr std::array<Landmark, 4> kLandmarks = {
    {{v1::TRACK_ROLE_KERNEL_ENQUEUE, "the first kernel run"},
     {v1::TRACK_ROLE_CU_EXECUTION, "the first compute unit execution"},
     {v1::TRACK_ROLE_HOST_TRANSFER, "the first transfer"},
     {v1::TRACK_ROLE_UNSPECIFIED, "the first span"}}};

size_t LandmarkOf(const TrackGroup& group) {
  const size_t known =
      std::ranges::find(kLandmarks, group.role, &Landmark::role) - kLandmarks.begin();
  return std::min(known, kLandmarks.size() - 1);
}

Selection SelectionOfGroups(const DiffPlan& plan, Side side,
                            const std::vector<const TrackGroup*>& groups) {
  std::vector<TrackId> tracks;
  for (const TrackGroup* group : groups)
    std::ranges::copy(group->tracks[side], std::back_inserter(tracks));
  return Selection::OfTracks(plan.profile(side), tracks);
}

// The first spans of a group on both sides.
struct Head {
  Both<Lane> lanes;
  double tolerance = 1;
};

absl::StatusOr<Head> ReadHead(const DiffPlan& plan, const TrackGroup& group) {
  Head head;
  std::vector<int64_t> steps = {0};
  for (const Side side : kSides) {
    ASSIGN_OR_RETURN(
        const std::vector<FoundSpan> found,
        FindSpansIn(plan.ChunksOf(group, side), *plan.traces[side], {}, {.limit = kHeadSpans}));
    Lane& lane = head.lanes[side];
    for (const auto& [id, span] : found) {
      if (!lane.empty()) steps.push_back(span.start - lane.back().start);
      lane.push_back(
          {.start = span.start,
           .symbol = group.fixed_name.empty() ? plan.vocabulary.SymbolOf(side, span.name) : 0});
    }
  }
  head.tolerance += 0.02 * static_cast<double>(MedianOf(steps));
  return head;
}

// How badly the heads agree at an offset: 1 for a span without a partner at its time, less for a
// near miss.
struct Misfit {
  double cost = 0;
  double spans = 0;
};

Misfit MisfitAt(const std::vector<Head>& heads, int64_t offset) {
  Misfit misfit;
  for (const auto& [lanes, tolerance] : heads) {
    for (const Side side : kSides) {
      const Lane& others = lanes[OtherSide(side)];
      for (const LaneSpan& span : lanes[side]) {
        const int64_t expected = span.start + (side == kBase ? offset : -offset);
        if (others.size() == kHeadSpans && expected > others.back().start) break;
        double cost = 1;
        for (const LaneSpan& other : others) {
          if (other.symbol == span.symbol)
            cost =
                std::min(cost, static_cast<double>(std::abs(other.start - expected)) / tolerance);
        }
        misfit.cost += cost;
        ++misfit.spans;
      }
    }
  }
  return misfit;
}

// The first span may be the very one that was added or removed. Where the runs keep in step at
// another offset, far better than at `first_guess`, returns that.
std::optional<int64_t> OffsetInStep(const std::vector<Head>& heads, int64_t first_guess) {
  constexpr double kMinSpans = 8;
  std::optional<int64_t> best;
  double least_cost = MisfitAt(heads, first_guess).cost / 2 - 1;
  for (const auto& [lanes, tolerance] : heads) {
    for (size_t i = 0; i < std::min(lanes[kBase].size(), kTriedSpans); ++i) {
      for (size_t j = 0; j < std::min(lanes[kCandidate].size(), kTriedSpans); ++j) {
        if (lanes[kBase][i].symbol != lanes[kCandidate][j].symbol) continue;
        const int64_t offset = lanes[kCandidate][j].start - lanes[kBase][i].start;
        const Misfit misfit = MisfitAt(heads, offset);
        if (misfit.cost >= least_cost || misfit.spans < kMinSpans ||
            misfit.cost > 0.3 * misfit.spans)
          continue;
        least_cost = misfit.cost;
        best = offset;
      }
    }
  }
  return best;
}

absl::StatusOr<Offset> OffsetOfFirstWork(const DiffPlan& plan,
                                         std::vector<const TrackGroup*> groups) {
  const auto is_shared = [](const TrackGroup* group) {
    return group->is_on_both_sides() && group->role != v1::TRACK_ROLE_COUNTER;
  };
  const bool any_shared = std::ranges::any_of(groups, is_shared);
  if (any_shared) std::erase_if(groups, std::not_fn(is_shared));
  std::ranges::stable_sort(groups, {}, [](const TrackGroup* group) { return LandmarkOf(*group); });
  const size_t landmark = any_shared ? LandmarkOf(*groups.front()) : kLandmarks.size() - 1;
  std::vector<const TrackGroup*> leading = groups;
  std::erase_if(leading, [&](const TrackGroup* group) { return LandmarkOf(*group) > landmark; });
  Both<int64_t> first_starts{};
  for (const Side side : kSides) {
    const std::vector<ChunkPlace> chunks =
        SelectedChunks(plan.profile(side), SelectionOfGroups(plan, side, leading));
    if (!chunks.empty()) first_starts[side] = chunks.front().first_start;
  }
  const Offset first_guess{first_starts[kCandidate] - first_starts[kBase],
                           std::string(kLandmarks[landmark].title)};
  std::vector<Head> heads;
  for (size_t i = 0; any_shared && i < std::min(groups.size(), kMaxHeads); ++i) {
    ASSIGN_OR_RETURN(heads.emplace_back(), ReadHead(plan, *groups[i]));
  }
  const std::optional<int64_t> in_step = OffsetInStep(heads, first_guess.ticks);
  return in_step ? Offset{*in_step, "the first spans that both runs have"} : first_guess;
}

absl::StatusOr<Offset> OffsetOfAnchor(const DiffPlan& plan,
                                      const std::vector<const TrackGroup*>& groups,
                                      const v1::Anchor& anchor) {
  if (anchor.name().empty() || anchor.occurrence() < 0 || anchor.occurrence() > kMaxOccurrence) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "an anchor needs a name, and an occurrence from 1 to {}", kMaxOccurrence);
  }
  google::protobuf::RepeatedPtrField<std::string> pattern;
  *pattern.Add() = anchor.name();
  const bool is_exact = std::ranges::any_of(kSides, [&](Side side) {
    return std::ranges::count(plan.profile(side).names(), anchor.name()) > 0;
  });
  const Both<std::vector<bool>> names = plan.vocabulary.NamesWhere([&](const std::string& name) {
    return is_exact ? name == anchor.name() : MatchesAny(name, pattern);
  });
  // A kernel's name is on its enqueues and its executions, and only one run may trace the latter.
  std::vector<const TrackGroup*> searched = groups;
  if (std::ranges::any_of(groups, [](const TrackGroup* group) {
        return group->role == v1::TRACK_ROLE_KERNEL_ENQUEUE;
      })) {
    std::erase_if(searched, [](const TrackGroup* group) {
      return group->role == v1::TRACK_ROLE_CU_EXECUTION;
    });
  }
  const size_t occurrence = std::max(anchor.occurrence(), 1);
  Both<int64_t> starts{};
  for (const Side side : kSides) {
    Selection selection = SelectionOfGroups(plan, side, searched);
    selection.names = names[side];
    ASSIGN_OR_RETURN(const std::vector<FoundSpan> found,
                     FindSpans(*plan.traces[side], selection, {.limit = occurrence}));
    if (found.size() < occurrence) {
      return Fail(v1::ERROR_REASON_BAD_REQUEST,
                  "the {} has {} named '{}', too few for the anchor; `fabscope spans` finds names",
                  NameOf(side), Counted(std::ssize(found), "span"), Excerpt(anchor.name()));
    }
    starts[side] = found.back().span.start;
  }
  return Offset{starts[kCandidate] - starts[kBase],
                fmt::format("occurrence {} of '{}'", occurrence, anchor.name())};
}

}  // namespace

absl::StatusOr<Offset> FindOffset(const DiffPlan& plan, const v1::Comparison& comparison) {
  if (comparison.has_offset()) {
    if (comparison.offset() < -kMaxTime || comparison.offset() > kMaxTime) {
      return Fail(v1::ERROR_REASON_BAD_REQUEST,
                  "the offset is longer than any run; check its unit, or leave it out");
    }
    return Offset{comparison.offset(), "the request"};
  }
  std::vector<const TrackGroup*> groups;
  for (const TrackGroup& group : plan.groups) {
    if (group.axis == plan.axis) groups.push_back(&group);
  }
  return comparison.has_anchor() ? OffsetOfAnchor(plan, groups, comparison.anchor())
                                 : OffsetOfFirstWork(plan, std::move(groups));
}

}  // namespace fabscope::diff
