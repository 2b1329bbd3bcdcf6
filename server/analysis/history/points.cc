#include "server/analysis/history/points.h"

#include <algorithm>
#include <ranges>

#include "base/commit_ids.h"
#include "base/enum_words.h"
#include "server/analysis/history/statistics.h"
#include "server/analysis/history/traits.h"

namespace fabscope::history {
namespace {

v1::Point DescribePoint(int32_t series, const RunHistory& history, size_t index, double value,
                        int32_t repeats) {
  const v1::Run& run = history.runs[index];
  v1::Point point;
  point.set_series(series);
  point.set_run(run.name());
  point.set_value(value);
  point.set_repeats(repeats);
  point.set_order(run.order());
  point.set_commit(run.commit());
  point.set_commit_subject(run.git().subject());
  point.set_place(static_cast<int32_t>(index) + 1);
  point.set_branch(run.branch());
  *point.mutable_create_time() = run.create_time();
  return point;
}

}  // namespace

std::string WhyLeftOut(const v1::Run& run) {
  if (run.excluded()) return "excluded";
  if (!run.copy_of().empty()) return "stale";
  return run.status() == v1::RUN_STATUS_OK ? "" : WordOf(run.status());
}

void LetCount(v1::Run& run) {
  run.set_status(v1::RUN_STATUS_OK);
  run.clear_excluded();
  run.clear_copy_of();
}

std::string_view ExactCommitOf(const v1::Run& run) {
  if (!IsExactCommit(run.commit())) return "";
  return run.has_git() ? run.git().id() : run.commit();
}

std::vector<double> ValuesOf(std::span<const SeriesPoint> points) {
  std::vector<double> values(points.size());
  std::ranges::transform(points, values.begin(), &SeriesPoint::value);
  return values;
}

Commits::Commits(const std::vector<v1::Run>& runs) {
  std::map<std::string_view, size_t> known;
  for (const v1::Run& run : runs) {
    counts_.push_back(WhyLeftOut(run).empty());
    const std::string_view commit = ExactCommitOf(run);
    const bool merges = counts_.back() && !commit.empty();
    places_.push_back(merges ? known.try_emplace(commit, size_).first->second : size_);
    if (counts_.back() && places_.back() == size_) ++size_;
  }
}

std::vector<SeriesPoint> Commits::PointsOf(const std::vector<RunFigure>& figures) const {
  std::vector<RunFigure> usable;
  std::ranges::copy_if(figures, std::back_inserter(usable),
                       [this](const RunFigure& figure) { return Counts(figure); });
  std::ranges::stable_sort(usable, {},
                           [this](const RunFigure& figure) { return places_[figure.run]; });
  std::vector<SeriesPoint> points;
  for (size_t first = 0, end = 0; first < usable.size(); first = end) {
    const size_t place = places_[usable[first].run];
    std::vector<double> repeats;
    for (; end < usable.size() && places_[usable[end].run] == place; ++end)
      repeats.push_back(usable[end].value);
    points.push_back({place, usable[first].run, usable[end - 1].run, Median(std::move(repeats)),
                      static_cast<int32_t>(end - first)});
  }
  return points;
}

v1::Source ChooseSource(const std::map<v1::Source, size_t>& figures) {
  const size_t most = std::ranges::max(figures | std::views::values);
  for (const v1::Source source : {v1::SOURCE_USER, v1::SOURCE_REPORTED}) {
    if (figures.contains(source) && 2 * figures.at(source) >= most) return source;
  }
  return v1::SOURCE_TRACE;
}

void DropOtherSources(RunHistory& history) {
  const Commits commits(history.runs);
  std::map<std::pair<std::string, std::string>, std::map<v1::Source, size_t>> counts;
  for (const auto& [key, figures] : history.series) {
    counts[{key.metric, key.subject}][key.source] = std::ranges::count_if(
        figures, [&](const RunFigure& figure) { return commits.Counts(figure); });
  }
  std::erase_if(history.series, [&](const auto& entry) {
    const SeriesKey& key = entry.first;
    return key.source != ChooseSource(counts.at({key.metric, key.subject}));
  });
}

void AddPoints(const RunHistory& history, const v1::Cohort& cohort, const v1::Policy& policy,
               v1::History& answer) {
  const Commits commits(history.runs);
  for (const auto& [key, figures] : history.series) {
    const int32_t index = answer.series_size();
    v1::Series& series = *answer.add_series();
    *series.mutable_cohort() = cohort;
    series.set_metric(key.metric);
    series.set_subject(key.subject);
    series.set_source(key.source);
    DescribeSeries(policy, series);
    for (const SeriesPoint& point : commits.PointsOf(figures))
      *answer.add_points() = DescribePoint(index, history, point.run, point.value, point.repeats);
    for (const RunFigure& figure : figures) {
      if (commits.Counts(figure)) continue;
      const v1::Run& run = history.runs[figure.run];
      (*answer.add_left_out_points() = DescribePoint(index, history, figure.run, figure.value, 1))
          .set_left_out(WhyLeftOut(run).empty() ? WordOf(figure.quality) : WhyLeftOut(run));
    }
  }
}

}  // namespace fabscope::history
