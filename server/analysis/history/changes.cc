#include "server/analysis/history/changes.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "present/figures.h"
#include "present/history_text.h"
#include "server/analysis/history/points.h"
#include "server/analysis/history/readings.h"
#include "server/analysis/history/shifts.h"
#include "server/analysis/history/traits.h"
#include "server/catalog/catalog.h"

namespace fabscope::history {
namespace {

constexpr size_t kMaxShifts = 50;

struct MetricShift {
  double difference() const { return level.after - level.before; }
  double relative_size() const {
    return std::abs(difference()) / std::max(std::abs(level.before), std::abs(level.after));
  }

  const SeriesKey* key = nullptr;
  LevelShift level;
  SeriesPoint previous;
  SeriesPoint first;
  Traits traits;
  catalog::MetricKind kind;
};

void AddShiftsOfSeries(const SeriesKey& key, const std::vector<SeriesPoint>& points,
                       const v1::Policy& policy, std::vector<MetricShift>& shifts) {
  for (const LevelShift& level : FindShifts(ValuesOf(points))) {
    shifts.push_back({.key = &key,
                      .level = level,
                      .previous = points[level.index - 1],
                      .first = points[level.index],
                      .traits = TraitsOf(key, policy),
                      .kind = catalog::KindOfMetric(key.metric, key.source)});
  }
}

// The first is the sharpest, and gives the place.
using ShiftGroup = std::vector<MetricShift>;

std::vector<ShiftGroup> GroupShifts(std::vector<MetricShift> shifts, size_t series) {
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
  std::ranges::sort(groups, {}, [](const ShiftGroup& group) { return group.front().first.place; });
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

// Among the times that moved by at least half as much as any, the one nearest to the cause leads.
// Without times it is a gated figure, or else one with a direction, that moved by the greatest
// share.
const MetricShift& LeadOf(const ShiftGroup& group) {
  const double greatest_ms = GreatestChangeMs(group);
  return *std::ranges::min_element(group, {}, [greatest_ms](const MetricShift& shift) {
    const double size = std::abs(shift.difference());
    if (shift.kind.lead && size >= greatest_ms / 2)
      return std::tuple(0, static_cast<int>(*shift.kind.lead), -size);
    const bool lacks_direction = shift.traits.better == v1::BETTER_NEITHER;
    return std::tuple(shift.traits.gated ? 1 : 2, static_cast<int>(lacks_direction),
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
  shift.set_effect(found.traits.EffectOf(found.difference()));
  shift.set_confidence(1 - found.level.chance);
  return shift;
}

v1::Change DescribeChange(const std::vector<v1::Run>& runs, ShiftGroup group) {
  const v1::Run& first = runs[group.front().first.run];
  const v1::Run& previous = runs[group.front().previous.last_run];
  v1::Change change;
  change.set_run(first.name());
  change.set_order(first.order());
  change.set_commit(first.commit());
  change.set_job_url(first.job_url());
  change.set_previous_run(previous.name());
  change.set_previous_commit(previous.commit());
  change.set_uncertainty(static_cast<int32_t>(group.front().level.uncertainty()));
  const SeriesKey* const lead_key = LeadOf(group).key;
  std::ranges::stable_sort(group, {}, [&](const MetricShift& shift) {
    return std::tuple(shift.key != lead_key, !shift.traits.gated, -shift.relative_size());
  });
  for (const MetricShift& shift : group) {
    change.set_confidence(std::max(change.confidence(), 1 - shift.level.chance));
    if (std::cmp_less(change.shifts_size(), kMaxShifts))
      *change.add_shifts() = DescribeShift(shift);
  }
  change.set_omitted_shifts(static_cast<int32_t>(group.size()) - change.shifts_size());
  const v1::Shift& lead = change.shifts(0);
  change.set_effect(lead.effect());
  change.set_text(fmt::format(
      "{} {} from {} to {}{}{}.", FigureName(lead.metric(), lead.subject()),
      lead.after() > lead.before() ? "rose" : "fell", Rounded(lead.before()), Rounded(lead.after()),
      lead.has_change_pct() ? fmt::format(" ({})", PercentText(lead.change_pct())) : "",
      group.size() > 1
          ? fmt::format(", and {} moved with it", Counted(std::ssize(group) - 1, "other figure"))
          : ""));
  return change;
}

}  // namespace

std::vector<v1::Change> FindChanges(const RunHistory& history, const v1::Policy& policy) {
  const Commits commits(history.runs);
  const Readings readings(history.runs);
  std::vector<MetricShift> shifts;
  size_t varying = 0;
  for (const auto& [key, figures] : history.series) {
    for (const std::vector<RunFigure>& read_alike : readings.Separate(key, figures)) {
      const std::vector<SeriesPoint> points = commits.PointsOf(read_alike);
      if (std::ranges::adjacent_find(points, std::not_equal_to(), &SeriesPoint::value) ==
          points.end())
        continue;
      ++varying;
      AddShiftsOfSeries(key, points, policy, shifts);
    }
  }
  const std::vector<ShiftGroup> groups = GroupShifts(std::move(shifts), varying);
  std::vector<v1::Change> changes;
  changes.reserve(groups.size());
  for (const ShiftGroup& group : groups) changes.push_back(DescribeChange(history.runs, group));

  // Later runs can move a change a little, and its review must follow it.
  for (size_t index = 0; index < history.runs.size() && !groups.empty(); ++index) {
    const v1::Run& run = history.runs[index];
    if (run.review() == v1::REVIEW_UNSPECIFIED) continue;
    const auto distance = [&](const ShiftGroup& group) {
      const size_t place = commits.PlaceOf(index);
      const size_t nearest =
          std::clamp(place, group.front().previous.place + 1, group.front().first.place);
      return std::max(place, nearest) - std::min(place, nearest);
    };
    const auto nearest = std::ranges::min_element(groups, {}, distance);
    if (distance(*nearest) > nearest->front().level.uncertainty()) continue;
    v1::Change& change = changes[nearest - groups.begin()];
    if (change.reviewed_run() == change.run()) continue;
    change.set_review(run.review());
    change.set_review_note(run.note());
    change.set_reviewed_run(run.name());
  }
  return changes;
}

}  // namespace fabscope::history
