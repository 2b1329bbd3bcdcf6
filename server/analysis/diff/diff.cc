#include "server/analysis/diff/diff.h"

#include <set>

#include "base/parallel.h"
#include "base/status.h"
#include "present/figures.h"
#include "server/analysis/diff/counts_only.h"
#include "server/analysis/diff/diff_tables.h"
#include "server/analysis/diff/findings.h"
#include "server/analysis/diff/function_changes.h"
#include "server/analysis/diff/metric_changes.h"
#include "server/analysis/diff/path_changes.h"
#include "server/analysis/diff/summary_changes.h"
#include "server/analysis/diff/tile_changes.h"
#include "server/analysis/diff/time_map.h"
#include "server/analysis/diff/warnings.h"
#include "server/analysis/stalls/diagnosis.h"
#include "server/analysis/summary/trace_tables.h"

namespace fabscope::diff {
namespace {

constexpr int32_t kDefaultDiffRows = 100;
constexpr int32_t kMaxDiffRows = 1000;
constexpr int kMaxTrackMatches = 1000;
// Over all groups.
constexpr size_t kSampledMatches = 20'000;

// What is kept of one group's alignment.
struct GroupOutcome {
  v1::TrackMatch match;
  Moments moments;
  Both<Extent> extents;
  // The first that only this side has.
  Both<std::optional<v1::SpanPair>> first_lone;
};

GroupOutcome OutcomeOfGroup(const DiffPlan& plan, size_t index, const Alignment& alignment) {
  const TrackGroup& group = plan.groups[index];
  GroupOutcome outcome;
  v1::TrackMatch& match = outcome.match;
  match.set_label(group.label);
  match.mutable_base_tracks()->Add(group.tracks[kBase].begin(), group.tracks[kBase].end());
  match.mutable_candidate_tracks()->Add(group.tracks[kCandidate].begin(),
                                        group.tracks[kCandidate].end());
  match.set_matched_spans(std::ssize(alignment.matches));
  match.set_removed_spans(std::ssize(alignment.lanes[kBase]) - match.matched_spans());
  match.set_added_spans(std::ssize(alignment.lanes[kCandidate]) - match.matched_spans());
  match.set_assumed(group.is_on_both_sides() && plan.vocabulary.IsAssumed(group.kernel));
  match.set_untraced(group.untraced_in.has_value());
  match.set_approximate(!alignment.minimal);
  for (const Side side : kSides)
    match.set_unplaced_spans(match.unplaced_spans() +
                             std::ranges::count(alignment.unplaced[side], true));
  // A counter is sampled by the clock, whatever the program does.
  if (group.axis != plan.axis || group.role == v1::TRACK_ROLE_COUNTER) return outcome;

  outcome.moments = SampleMoments(alignment, kSampledMatches / plan.groups.size());
  for (const Side side : kSides) {
    const Lane& lane = alignment.lanes[side];
    if (lane.empty()) continue;
    outcome.extents[side] = {lane.front().start,
                             std::ranges::max_element(lane, {}, &LaneSpan::end)->end()};
    int32_t lone = 0;
    while (lone < match.matched_spans() && PositionOn(side, alignment.matches[lone]) == lone)
      ++lone;
    if (lone == std::ssize(lane) || group.untraced_in) continue;
    outcome.first_lone[side] = plan.DescribeStep(
        index, alignment,
        side == kBase ? Match{lone, Alignment::kAbsent} : Match{Alignment::kAbsent, lone});
  }
  return outcome;
}

// Kernels lead: their executions if all are traced, as an enqueue may start long before its work.
Moments MapOfOutcomes(const DiffPlan& plan, const std::vector<GroupOutcome>& outcomes) {
  std::map<v1::TrackRole, int64_t> matched;
  for (size_t i = 0; i < outcomes.size(); ++i) {
    if (!outcomes[i].moments.empty())
      matched[plan.groups[i].role] += outcomes[i].match.matched_spans();
  }
  const v1::TrackRole lead =
      matched[v1::TRACK_ROLE_CU_EXECUTION] >= matched[v1::TRACK_ROLE_KERNEL_ENQUEUE]
          ? v1::TRACK_ROLE_CU_EXECUTION
          : v1::TRACK_ROLE_KERNEL_ENQUEUE;
  Moments leading;
  Moments others;
  for (size_t i = 0; i < outcomes.size(); ++i) {
    std::ranges::copy(outcomes[i].moments,
                      std::back_inserter(plan.groups[i].role == lead ? leading : others));
  }
  return BuildTimeMap(std::move(leading), std::move(others));
}

std::string DescribeDivergence(const DiffPlan& plan, const v1::Divergence& divergence) {
  const v1::SpanPair& pair = divergence.pair();
  const auto time = [&](int64_t ticks) {
    return DurationText(static_cast<double>(ticks), plan.unit());
  };
  const std::string what =
      pair.kind() == v1::PAIR_KIND_MATCHED
          ? fmt::format("{} takes {} instead of {}", pair.candidate().name(),
                        time(pair.candidate().duration()), time(pair.base().duration()))
          : fmt::format("only the {} has {}", NameOf(pair.has_base() ? kBase : kCandidate),
                        (pair.has_base() ? pair.base() : pair.candidate()).name());
  return fmt::format("The runs first diverge at {} in the base: {}, on {}.",
                     ExactTime(divergence.time(), plan.unit()), what,
                     plan.groups[pair.match()].label);
}

void AddDivergence(const Evidence& evidence, const std::vector<GroupOutcome>& outcomes,
                   const Moments& map, v1::Diff& diff) {
  const DiffPlan& plan = evidence.plan;
  const auto consider = [&](const std::optional<v1::SpanPair>& pair) {
    if (!pair) return;
    const int64_t start = pair->has_base()
                              ? pair->base().start()
                              : BaseTimeOf(map, plan.offset, pair->candidate().start());
    const int64_t time = std::max(start, plan.selections[kBase].start);
    if (diff.has_divergence() && diff.divergence().time() <= time) return;
    *diff.mutable_divergence()->mutable_pair() = *pair;
    diff.mutable_divergence()->set_time(time);
  };
  for (const GroupOutcome& outcome : outcomes) std::ranges::for_each(outcome.first_lone, consider);
  for (const bool weak : {false, true}) {
    if (!evidence.compares_times || (weak && diff.has_divergence())) break;
    for (const NameChange& name : evidence.names) {
      if (name.is_weak == weak && name.group->axis == plan.axis && name.first_changed_pair)
        consider(*name.first_changed_pair);
    }
  }
  if (diff.has_divergence())
    diff.mutable_divergence()->set_text(DescribeDivergence(plan, diff.divergence()));
}

void AddSpanKinds(const DiffPlan& plan, v1::Diff& diff) {
  std::set<std::string_view> known;
  for (const TrackGroup& group : plan.groups) {
    if (!known.insert(group.kind).second) continue;
    v1::SpanKind& kind = *diff.add_span_kinds();
    kind.set_kind(group.kind);
    kind.set_role(group.role);
    // An execution's name is its kernel's as well.
    kind.set_named_after_track(!group.fixed_name.empty() &&
                               group.role != v1::TRACK_ROLE_CU_EXECUTION);
  }
}

// The whole run's tables, unless a window asks for others.
absl::Status RecomputeForWindow(const DiffPlan& plan, Both<Tables>& traced) {
  if (!plan.selections[kBase].has_window()) return absl::OkStatus();
  return ForEachInParallel(kSides.size(), [&](size_t side) -> absl::Status {
    const Profile& profile = plan.traces[side]->profile();
    Selection window;
    for (const v1::Track& track : profile.tracks())
      window.tracks.push_back(AxisOf(profile.clocks(track.clock())) == plan.axis);
    window.start = plan.selections[side].start;
    window.end = plan.selections[side].end;
    ASSIGN_OR_RETURN(traced[side], ComputeTraceTables(*plan.traces[side], window));
    return absl::OkStatus();
  });
}

absl::Status CompareTraces(Both<Tables>& traced, Evidence& evidence, v1::Diff& diff) {
  const DiffPlan& plan = evidence.plan;
  NameTally tally(plan);
  std::vector<GroupOutcome> outcomes(plan.groups.size());
  RETURN_IF_ERROR(ForEachInParallel(outcomes.size(), [&](size_t i) -> absl::Status {
    ASSIGN_OR_RETURN(const Alignment alignment, plan.Align(plan.groups[i]));
    outcomes[i] = OutcomeOfGroup(plan, i, alignment);
    tally.Add(i, alignment);
    return absl::OkStatus();
  }));
  evidence.names = std::move(tally).Finish();
  AddSpanKinds(plan, diff);

  Both<Extent> extents;
  for (const auto& [match, moments, own_extents, first_lone] : outcomes) {
    diff.set_matched_spans(diff.matched_spans() + match.matched_spans());
    if (!match.untraced()) {
      diff.set_added_spans(diff.added_spans() + match.added_spans());
      diff.set_removed_spans(diff.removed_spans() + match.removed_spans());
    }
    *diff.add_track_matches() = match;
    for (const Side side : kSides) {
      extents[side] = {std::min(extents[side].start, own_extents[side].start),
                       std::max(extents[side].end, own_extents[side].end)};
    }
  }
  if (plan.unit() == v1::TIME_UNIT_CYCLES) {
    diff.set_offset_cycles(plan.offset);
    const double mhz = plan.profile(kBase).array().clock_mhz();
    if (mhz > 0 && mhz == plan.profile(kCandidate).array().clock_mhz())
      diff.set_offset_ns(std::llround(1000 * static_cast<double>(plan.offset) / mhz));
  } else {
    diff.set_offset_ns(plan.offset);
  }
  diff.set_offset_basis(plan.offset_basis);
  const Moments map = MapOfOutcomes(plan, outcomes);
  for (const Moment& moment : map) {
    v1::TimePoint& point = *diff.add_time_map();
    point.set_base(moment.base);
    point.set_candidate(moment.candidate);
  }
  AddDivergence(evidence, outcomes, map, diff);
  RETURN_IF_ERROR(RecomputeForWindow(plan, traced));
  evidence.tiles = CompareTiles(plan, traced);
  if (plan.axis != v1::CLOCK_KIND_HOST) traced = {};
  ComparePhases(traced, extents, evidence);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Diff> Compare(const DiffPlan& plan, Both<RunFigures> figures,
                                 const v1::CompareRunsRequest& request) {
  if (request.top_count() < 0 || request.top_count() > kMaxDiffRows) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "the top count must be from 0 to {}", kMaxDiffRows);
  }
  const v1::SpanFilter& filter = request.comparison().filter();
  Evidence evidence{.plan = plan, .filter = filter, .is_filtered = filter.ByteSizeLong() > 0};
  evidence.is_partial = evidence.is_filtered || plan.selections[kBase].has_window();
  evidence.compares_times = CanCompareTimes(plan);
  v1::Diff diff;
  diff.set_incomparable(!WhyIncomparable(plan).empty());
  Both<Tables> traced = {std::move(figures[kBase].traced), std::move(figures[kCandidate].traced)};
  if (!evidence.is_partial) evidence.build = CompareBuilds(plan, traced);
  if (plan.has_traces && !evidence.is_filtered && !diff.incomparable())
    RETURN_IF_ERROR(ComparePaths(traced, evidence));
  if (plan.has_traces) RETURN_IF_ERROR(CompareTraces(traced, evidence, diff));
  for (const Side side : kSides) {
    if (!plan.profile(side).has_array()) continue;
    ASSIGN_OR_RETURN(evidence.diagnoses[side], stalls::Diagnose(*plan.traces[side]));
  }
  if (!plan.has_traces || !evidence.is_partial) {
    evidence.metrics = CompareMetrics(
        plan, {std::move(figures[kBase].metrics), std::move(figures[kCandidate].metrics)},
        filter.names());
  }
  if (!plan.selections[kBase].has_window()) evidence.functions = CompareFunctions(plan, filter);
  if (!evidence.compares_times) KeepOnlyCounts(evidence);
  diff.mutable_renamed_kernels()->Add(plan.vocabulary.renamed_kernels().begin(),
                                      plan.vocabulary.renamed_kernels().end());
  *diff.mutable_tables() = MakeDiffTables(
      evidence, traced, request.top_count() > 0 ? request.top_count() : kDefaultDiffRows);
  AddWarnings(plan, diff);
  AddFindings(evidence, diff);
  diff.set_omitted_track_matches(std::max(diff.track_matches_size() - kMaxTrackMatches, 0));
  diff.mutable_track_matches()->DeleteSubrange(
      diff.track_matches_size() - diff.omitted_track_matches(), diff.omitted_track_matches());
  return diff;
}

}  // namespace fabscope::diff
