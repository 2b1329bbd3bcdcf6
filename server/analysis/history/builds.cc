#include "server/analysis/history/builds.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "server/analysis/history/traits.h"
#include "server/catalog/build.h"
#include "server/catalog/catalog.h"
#include "server/model/build.h"
#include "server/model/loop_names.h"

namespace fabscope::history {
namespace {

bool IsOfLoop(const SeriesKey& key) {
  return key.source == v1::SOURCE_REPORTED &&
         catalog::KindOfMetric(key.metric, key.source).subject_kind == catalog::SubjectKind::kLoop;
}

const std::vector<RunFigure>& FiguresOfBuilds(const RunHistory& history, std::string_view metric,
                                              const std::string& subject = "") {
  static const std::vector<RunFigure> kNone;
  const auto found = history.series.find({std::string(metric), subject, v1::SOURCE_REPORTED});
  return found == history.series.end() ? kNone : found->second;
}

std::optional<double> FigureOfBuild(const RunHistory& history, size_t run, std::string_view metric,
                                    const std::string& subject = "") {
  const std::vector<RunFigure>& figures = FiguresOfBuilds(history, metric, subject);
  const auto found = std::ranges::find(figures, run, &RunFigure::run);
  return found == figures.end() ? std::nullopt : std::optional(found->value);
}

std::string HowTimingIsMissed(const RunHistory& candidates, size_t run) {
  const double setup = FigureOfBuild(candidates, run, metric_id::kTimingWnsNs).value_or(0);
  if (setup >= 0) return "timing is not met; `fabscope builds` says where";
  std::string text = fmt::format("timing is not met, by {:.3f} ns", -setup);
  for (const auto& [key, figures] : candidates.series) {
    if (key.metric == metric_id::kTimingWnsNs && !key.subject.empty() &&
        FigureOfBuild(candidates, run, key.metric, key.subject) == setup)
      return text + " on " + key.subject;
  }
  return text;
}

}  // namespace

void FollowRenamedLoops(std::span<RunHistory* const> parts) {
  // The loops of the next later run that has any, and the newest name of each.
  std::set<std::string> later;
  std::map<std::string, std::string> newest;
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    auto& series = (*part)->series;
    std::map<size_t, std::vector<std::pair<SeriesKey, RunFigure>>, std::greater<>> by_run;
    for (const auto& [key, figures] : series) {
      if (!IsOfLoop(key)) continue;
      for (const RunFigure& figure : figures) by_run[figure.run].emplace_back(key, figure);
    }
    std::erase_if(series, [](const auto& each) { return IsOfLoop(each.first); });
    for (auto& [run, figures] : by_run) {
      std::set<std::string> own;
      for (const auto& [key, figure] : figures) own.insert(key.subject);
      const std::map<std::string, std::string> renamed = build::FindRenamedLoops(own, later);
      std::map<std::string, std::string> own_newest;
      for (auto& [key, figure] : figures) {
        const std::string next =
            renamed.contains(key.subject) ? renamed.at(key.subject) : key.subject;
        own_newest[key.subject] = newest.contains(next) ? newest.at(next) : next;
        key.subject = own_newest[key.subject];
        std::vector<RunFigure>& list = series[key];
        if (list.empty() || list.back().run != run) list.push_back(figure);
      }
      later = std::move(own);
      newest = std::move(own_newest);
    }
    for (auto& [key, figures] : series) {
      if (IsOfLoop(key)) std::ranges::reverse(figures);
    }
  }
}

std::map<size_t, double> StagesOf(const RunHistory& history, const SeriesKey& key) {
  std::map<size_t, double> stages;
  if (key.source != v1::SOURCE_REPORTED) return stages;
  for (const RunFigure& stage :
       FiguresOfBuilds(history, catalog::KindOfMetric(key.metric, key.source).stage_metric))
    stages[stage.run] = stage.value;
  return stages;
}

std::vector<std::string> DropUnlikeStages(CheckedRuns& runs) {
  std::set<std::string> notes;
  for (auto& [key, figures] : runs.baseline.series) {
    const std::map<size_t, double> own = StagesOf(runs.candidates, key);
    if (own.empty()) continue;
    std::map<size_t, double> earlier = StagesOf(runs.baseline, key);
    const double stage = own.rbegin()->second;
    std::erase_if(figures, [&](const RunFigure& figure) { return earlier[figure.run] != stage; });
    if (!figures.empty()) continue;
    notes.insert(
        fmt::format("The figures {}.* are not compared: this build's report is {}, and no report "
                    "of the baseline is.",
                    key.metric.substr(0, key.metric.find('.')),
                    build::StageText(static_cast<build::Stage>(stage))));
  }
  std::erase_if(runs.baseline.series, [](const auto& series) { return series.second.empty(); });
  return {notes.begin(), notes.end()};
}

void JudgeTiming(const RunHistory& candidates, const v1::Policy& policy,
                 std::vector<v1::CheckResult>& results) {
  if (!TraitsOf({std::string(metric_id::kTimingMet), "", v1::SOURCE_REPORTED}, policy).gated)
    return;
  const std::vector<RunFigure>& met = FiguresOfBuilds(candidates, metric_id::kTimingMet);
  const auto miss = std::ranges::find(met, 0, &RunFigure::value);
  const bool is_unconstrained =
      std::ranges::count(FiguresOfBuilds(candidates, metric_id::kTimingConstrained), 0,
                         &RunFigure::value) > 0;
  if (miss == met.end() && !is_unconstrained) return;
  auto result = std::ranges::find(results, metric_id::kTimingMet, &v1::CheckResult::metric);
  // The constraints vanished, or somebody accepted a miss of this work.
  if (result != results.end() &&
      (miss == met.end() || result->outcome() == v1::CHECK_OUTCOME_ACCEPTED))
    return;
  if (result == results.end()) result = results.emplace(results.end());
  result->Clear();
  result->set_kind(v1::CHECK_KIND_RUN);
  result->set_name(std::string(metric_id::kTimingMet));
  result->set_metric(std::string(metric_id::kTimingMet));
  result->set_source(v1::SOURCE_REPORTED);
  result->set_outcome(miss == met.end() ? v1::CHECK_OUTCOME_NO_VERDICT : v1::CHECK_OUTCOME_FAILED);
  result->set_detail(miss == met.end() ? "no path has a constraint, so timing is unknown"
                                       : HowTimingIsMissed(candidates, miss->run));
  if (std::ranges::count(candidates.runs, v1::REVIEW_ACCEPTED, &v1::Run::review) > 0)
    result->set_outcome(v1::CHECK_OUTCOME_ACCEPTED);
}

}  // namespace fabscope::history
