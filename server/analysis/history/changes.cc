#include "server/analysis/history/changes.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "base/paths.h"
#include "base/text.h"
#include "present/figures.h"
#include "present/history_text.h"
#include "server/analysis/history/drifts.h"
#include "server/analysis/history/loops.h"
#include "server/analysis/history/metric_shifts.h"
#include "server/analysis/history/points.h"
#include "server/analysis/history/subjects.h"

namespace fabscope::history {
namespace {

constexpr size_t kMaxShifts = 50;

// The first is the sharpest, and gives the place.
using ShiftGroup = std::vector<MetricShift>;

std::vector<ShiftGroup> GroupSteps(std::vector<MetricShift> shifts, size_t series) {
  std::ranges::stable_sort(shifts, {}, [&](const MetricShift& shift) {
    return std::tuple(!shift.level.StandsOutAmong(series), shift.first.place - shift.previous.place,
                      -shift.level.sigmas);
  });
  std::vector<ShiftGroup> groups;
  std::vector<std::set<const SeriesKey*>> members;
  for (const MetricShift& shift : shifts) {
    const auto fits = [&](size_t group) {
      const MetricShift& anchor = groups[group].front();
      const size_t slack = std::max(shift.level.uncertainty(), anchor.level.uncertainty());
      // A series with gaps may have shifted anywhere in one.
      return shift.previous.place < anchor.first.place + slack &&
             anchor.previous.place < shift.first.place + slack &&
             !members[group].contains(shift.key);
    };
    size_t group = 0;
    while (group < groups.size() && !fits(group)) ++group;
    if (group == groups.size()) {
      if (!shift.level.StandsOutAmong(series)) continue;
      groups.emplace_back();
      members.emplace_back();
    }
    groups[group].push_back(shift);
    members[group].insert(shift.key);
  }
  return groups;
}

// Drifts belong together if they share half of the shorter one.
std::vector<ShiftGroup> GroupDrifts(std::vector<MetricShift> drifts, size_t series) {
  std::ranges::stable_sort(drifts, {}, [&](const MetricShift& drift) {
    return std::pair(!drift.level.StandsOutAmong(series), -drift.level.surplus);
  });
  std::vector<ShiftGroup> groups;
  for (const MetricShift& drift : drifts) {
    const auto group = std::ranges::find_if(groups, [&](const ShiftGroup& known) {
      const MetricShift& anchor = known.front();
      const size_t start = std::max(anchor.previous.place, drift.previous.place);
      const size_t end = std::min(anchor.first.place, drift.first.place);
      return end > start &&
             2 * (end - start) >= std::min(anchor.level.length, drift.level.length) &&
             std::ranges::count(known, drift.key, &MetricShift::key) == 0;
    });
    if (group != groups.end()) {
      group->push_back(drift);
    } else if (drift.level.StandsOutAmong(series)) {
      groups.push_back({drift});
    }
  }
  return groups;
}

// The greatest change in any time of the whole run.
double GreatestChangeMs(const ShiftGroup& group) {
  std::set<std::string_view> metrics;
  for (const MetricShift& shift : group) metrics.insert(shift.key->metric);
  double greatest_ms = 0;
  for (const MetricShift& shift : group) {
    // Calls that wait for one another count the same delay many times.
    if (!shift.kind.lead || metrics.contains(shift.kind.without_overlap)) continue;
    greatest_ms = std::max(greatest_ms, std::abs(shift.difference()));
  }
  return greatest_ms;
}

// Whether a gated figure got worse by enough to fail a check.
bool IsGraveRegression(const MetricShift& shift) {
  constexpr catalog::Allowance kOfMeasuredFigure{.share = 0.03};
  const catalog::Allowance allowance = shift.kind.allowance.value_or(kOfMeasuredFigure);
  return shift.traits.gated && shift.effect == v1::EFFECT_REGRESSION &&
         std::abs(shift.difference()) >
             std::max(allowance.share * std::abs(shift.level.before), allowance.amount);
}

// Among the times that moved by at least half as much as any, the one nearest to the cause leads.
// Without times, a grave regression does, so that no improvement beside it can hide it. Failing
// that it is a gated figure, or else one with a direction, that moved by the greatest share.
const MetricShift& LeadOf(const ShiftGroup& group) {
  const double greatest_ms = GreatestChangeMs(group);
  return *std::ranges::min_element(group, {}, [greatest_ms](const MetricShift& shift) {
    const double size = std::abs(shift.difference());
    if (shift.kind.lead && size >= greatest_ms / 2)
      return std::tuple(0, static_cast<int>(*shift.kind.lead), -size);
    if (IsGraveRegression(shift))
      return std::tuple(1, -shift.kind.prominence, -shift.relative_size());
    const bool lacks_direction = shift.traits.better == v1::BETTER_NEITHER;
    return std::tuple(shift.traits.gated ? 2 : 3, static_cast<int>(lacks_direction),
                      -shift.relative_size());
  });
}

v1::Shift DescribeShift(const MetricShift& found) {
  v1::Shift shift;
  shift.set_metric(found.key->metric);
  shift.set_subject(found.key->subject);
  shift.set_source(found.key->source);
  shift.set_before(found.level.before);
  shift.set_after(found.level.after);
  const double percent = 100 * (found.difference() / std::abs(found.level.before));
  if (std::isfinite(percent)) shift.set_change_pct(percent);
  shift.set_effect(found.effect);
  shift.set_confidence(1 - found.level.chance);
  return shift;
}

v1::Drift DescribeDrift(const std::vector<v1::Run>& runs, const MetricShift& shift,
                        const MetricShift::Course& course) {
  const auto steps = static_cast<double>(shift.level.length);
  v1::Drift drift;
  drift.set_first_run(runs[course.first_moved.run].name());
  drift.set_point_count(static_cast<int32_t>(shift.level.length));
  drift.set_rate(shift.difference() / steps);
  if (shift.level.before > 0 && shift.level.after > 0)
    drift.set_rate_pct(100 * (std::pow(shift.level.after / shift.level.before, 1 / steps) - 1));
  drift.set_ongoing(course.is_ongoing);
  return drift;
}

std::string SentenceOf(const v1::Change& change, const ShiftGroup& group) {
  const v1::Shift& lead = change.shifts(0);
  const std::string_view verb = change.has_drift()             ? "drifted"
                                : lead.after() > lead.before() ? "rose"
                                                               : "fell";
  std::string text = fmt::format("{}{} {} from {} to {}", FigureName(lead.metric(), lead.subject()),
                                 lead.pooled() ? ", over all its units," : "", verb,
                                 Rounded(lead.before()), Rounded(lead.after()));
  if (lead.has_change_pct()) text += fmt::format(" ({})", PercentText(lead.change_pct()));
  if (change.has_drift()) {
    const v1::Drift& drift = change.drift();
    text += fmt::format(", by {} at each of {} measured commits from about {} on{}",
                        drift.has_rate_pct() ? Rounded(std::abs(drift.rate_pct())) + "%"
                                             : Rounded(std::abs(drift.rate())),
                        drift.point_count(), BaseName(drift.first_run()),
                        drift.ongoing() ? ", up to the newest" : "");
  }
  if (const auto& calls = group.front().calls)
    text += fmt::format(", as the calls went from {} to {}", Rounded(calls->first),
                        Rounded(calls->second));
  if (group.size() > 1)
    text += fmt::format(", and {} moved with it", Counted(std::ssize(group) - 1, "other figure"));
  return text + ".";
}

// Says where the change lies, by one of its shifts.
void Locate(const std::vector<v1::Run>& runs, const MetricShift& shift, v1::Change& change) {
  const v1::Run& first = runs[shift.first.run];
  const v1::Run& previous = runs[shift.previous.last_run];
  change.set_run(first.name());
  change.set_order(first.order());
  change.set_place(static_cast<int32_t>(shift.first.run) + 1);
  change.set_history_order(
      std::ranges::min_element(std::span(runs).subspan(shift.first.run), {}, &v1::Run::order)
          ->order());
  change.set_commit(first.commit());
  change.set_commit_subject(first.git().subject());
  change.set_job_url(first.job_url());
  if (first.has_last_review()) *change.mutable_last_review() = first.last_review();
  change.set_previous_run(previous.name());
  change.set_previous_commit(previous.commit());
  if (shift.course) {
    *change.mutable_drift() = DescribeDrift(runs, shift, *shift.course);
  } else {
    change.set_uncertainty(static_cast<int32_t>(shift.level.uncertainty()));
  }
}

v1::Change DescribeChange(const std::vector<v1::Run>& runs, const SubjectChanges& subjects,
                          ShiftGroup group) {
  v1::Change change;
  Locate(runs, group.front(), change);
  const SeriesKey* const lead_key = LeadOf(group).key;
  std::ranges::stable_sort(group, {}, [&](const MetricShift& shift) {
    return std::tuple(shift.key != lead_key, !shift.traits.gated, -shift.relative_size());
  });
  for (const MetricShift& shift : group) {
    change.set_confidence(std::max(change.confidence(), 1 - shift.level.chance));
    if (std::cmp_greater_equal(change.shifts_size(), kMaxShifts)) continue;
    v1::Shift& described = *change.add_shifts() = DescribeShift(shift);
    described.set_pooled(subjects.IsPooled(*shift.key));
  }
  change.set_omitted_shifts(static_cast<int32_t>(group.size()) - change.shifts_size());
  change.set_effect(change.shifts(0).effect());
  change.set_text(SentenceOf(change, group));
  for (const auto& [old_name, new_name] : subjects.renamed_kernels) {
    if (lead_key->subject.starts_with(new_name)) change.add_notes(RenameNote(old_name, new_name));
  }
  return change;
}

// Later runs can move a step a little, and its review must follow it. That of a drift lapses once
// it has gone on for as long again as a drift needs.
std::optional<size_t> ChangeOfReview(const std::vector<ShiftGroup>& groups, size_t place) {
  std::optional<size_t> found;
  size_t least_distance = SIZE_MAX;
  for (size_t i = 0; i < groups.size(); ++i) {
    const MetricShift& anchor = groups[i].front();
    if (anchor.course) {
      const bool is_near_end = place > anchor.previous.place &&
                               place + kShortestDrift > anchor.first.place &&
                               place <= anchor.first.place + kShortestDrift / 2;
      if (is_near_end && !found) found = i;
      continue;
    }
    const size_t nearest = std::clamp(place, anchor.previous.place + 1, anchor.first.place);
    const size_t distance = std::max(place, nearest) - std::min(place, nearest);
    if (distance >= least_distance || distance > anchor.level.uncertainty()) continue;
    least_distance = distance;
    found = i;
  }
  return found;
}

void AddReviews(const std::vector<v1::Run>& runs, const std::vector<ShiftGroup>& groups,
                std::vector<v1::Change>& changes) {
  const Commits commits(runs);
  for (size_t index = 0; index < runs.size(); ++index) {
    const v1::Run& run = runs[index];
    if (run.review() == v1::REVIEW_UNSPECIFIED) continue;
    const std::optional<size_t> reviewed = ChangeOfReview(groups, commits.PlaceOf(index));
    if (!reviewed || changes[*reviewed].reviewed_run() == changes[*reviewed].run()) continue;
    v1::Change& change = changes[*reviewed];
    change.set_review(run.review());
    change.set_review_note(run.last_review().reason());
    *change.mutable_last_review() = run.last_review();
    change.set_reviewed_run(run.name());
  }
}

// From every source, since a time needs the count of its own. A build's figure needs its stage.
RunHistory OnlyCounts(const RunHistory& history) {
  RunHistory counts;
  for (const auto& [key, figures] : history.series) {
    const catalog::MetricKind kind = catalog::KindOfMetric(key.metric, key.source);
    for (const SeriesKey& needed : {SeriesKey{kind.calls.count, key.subject, key.source},
                                    {std::string(kind.stage_metric), "", key.source}}) {
      const auto found = history.series.find(needed);
      if (found != history.series.end()) counts.series.insert(*found);
    }
  }
  return counts;
}

std::vector<v1::Change> ChangesOf(const std::vector<v1::Run>& runs, MetricShifts shifts,
                                  const SubjectChanges& subjects) {
  std::vector<ShiftGroup> groups = GroupSteps(std::move(shifts.steps), shifts.varying);
  for (ShiftGroup& group : GroupDrifts(std::move(shifts.drifts), shifts.varying)) {
    // The start, rate and total that people read must be of one figure.
    std::swap(group.front(), group[&LeadOf(group) - group.data()]);
    groups.push_back(std::move(group));
  }
  std::ranges::stable_sort(groups, {},
                           [](const ShiftGroup& group) { return group.front().first.place; });
  std::vector<v1::Change> changes;
  changes.reserve(groups.size());
  for (const ShiftGroup& group : groups) changes.push_back(DescribeChange(runs, subjects, group));
  AddReviews(runs, groups, changes);
  return changes;
}

}  // namespace

std::vector<v1::Change> FindChanges(RunHistory history, const v1::Policy& policy) {
  FollowRenamedLoops(std::array{&history});
  const SubjectChanges subjects = AlignSubjects(history);
  const RunHistory counts = OnlyCounts(history);
  DropOtherSources(history);
  return ChangesOf(history.runs, FindMetricShifts(history, counts, subjects.Carry(policy)),
                   subjects);
}

std::vector<v1::Change> FindChangesOfMetric(const RunHistory& history, const RunHistory& counts,
                                            const v1::Policy& policy) {
  return ChangesOf(history.runs, FindMetricShifts(history, counts, policy), {});
}

}  // namespace fabscope::history
