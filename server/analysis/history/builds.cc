#include "server/analysis/history/builds.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "present/history_text.h"
#include "server/analysis/history/tolerance.h"
#include "server/analysis/history/traits.h"
#include "server/catalog/build.h"
#include "server/catalog/catalog.h"
#include "server/model/build.h"

namespace fabscope::history {
namespace {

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

struct Unsoundness {
  SeriesKey key;
  v1::CheckOutcome outcome = v1::CHECK_OUTCOME_FAILED;
  std::string detail;
};

std::vector<Unsoundness> FindUnsoundness(const CheckedRuns& runs) {
  std::vector<Unsoundness> found;
  for (const auto& [key, figures] : runs.candidates.series) {
    if (key.source != v1::SOURCE_REPORTED) continue;
    const auto no = std::ranges::find(figures, 0, &RunFigure::value);
    if (key.metric == metric_id::kClockLoweredPct) {
      // Only some uploads name the clocks that were not lowered.
      const double pct = std::ranges::max(figures, {}, &RunFigure::value).value;
      if (pct > 0 && !runs.baseline.runs.empty() && !runs.baseline.series.contains(key))
        found.push_back(
            {.key = key,
             .detail = fmt::format(
                 "a clock was lowered by {:.1f} %, and the baseline shows no such thing", pct)});
    } else if (key.metric == metric_id::kCosimLatencyMaxCycles) {
      const auto is_of_its_build = [](const RunFigure& figure) {
        return figure.quality == v1::QUALITY_GOOD;
      };
      if (std::ranges::none_of(figures, is_of_its_build) &&
          std::ranges::any_of(FiguresOfBuilds(runs.baseline, key.metric, key.subject),
                              is_of_its_build))
        found.push_back({.key = key,
                         .detail = "the baseline was co-simulated, and this build has only the "
                                   "report of an earlier synthesis"});
    } else if (no == figures.end()) {
      continue;
    } else if (key.metric == metric_id::kTimingMet) {
      found.push_back({.key = key, .detail = HowTimingIsMissed(runs.candidates, no->run)});
    } else if (key.metric == metric_id::kCosimPassed) {
      found.push_back({.key = key, .detail = "the co-simulation failed"});
    } else if (key.metric == metric_id::kTimingConstrained) {
      found.push_back({{std::string(metric_id::kTimingMet), "", key.source},
                       v1::CHECK_OUTCOME_NO_VERDICT,
                       "no path has a constraint, so timing is unknown"});
    }
  }
  return found;
}

// The worst slack of the runs in which a yes-or-no figure says no, or 0 if it is not about timing.
// Nothing if it never says no.
std::optional<double> WorstMiss(const RunHistory& history, const SeriesKey& key) {
  std::optional<double> worst;
  for (const RunFigure& figure : FiguresOfBuilds(history, key.metric, key.subject)) {
    if (figure.value != 0) continue;
    worst = worst.value_or(0);
    if (key.metric != metric_id::kTimingMet) continue;
    for (const std::string_view slack : {metric_id::kTimingWnsNs, metric_id::kTimingWhsNs})
      worst = std::min(*worst, FigureOfBuild(history, figure.run, slack).value_or(0));
  }
  return worst;
}

// Whether the accepted run missed by about as much, and the base branch has not mended that since.
bool IsMissAccepted(const CheckedRuns& runs, const AcceptedBuild& accepted, const SeriesKey& key) {
  // Slack varies so much from one placement to the next.
  constexpr double kScatterNs = 0.1;
  constexpr double kScatterShare = 0.1;
  const std::optional<double> meant = WorstMiss(accepted.figures, key);
  if (!meant) return false;
  const bool was_mended = std::ranges::any_of(
      FiguresOfBuilds(runs.baseline, key.metric, key.subject), [&](const RunFigure& figure) {
        return figure.run > accepted.last_place && figure.value != 0;
      });
  return !was_mended &&
         WorstMiss(runs.candidates, key) >= *meant - std::max(kScatterNs, -kScatterShare * *meant);
}

}  // namespace

std::map<size_t, double> StagesOf(const RunHistory& history, const SeriesKey& key) {
  std::map<size_t, double> stages;
  if (key.source != v1::SOURCE_REPORTED) return stages;
  for (const RunFigure& stage :
       FiguresOfBuilds(history, catalog::KindOfMetric(key.metric, key.source).stage_metric))
    stages[stage.run] = stage.value;
  return stages;
}

std::string KeepNewestStage(const RunHistory& stages, RunHistory& figures) {
  std::set<size_t> dropped;
  double newest = 0;
  for (auto& [key, own] : figures.series) {
    std::map<size_t, double> by_run = StagesOf(stages, key);
    if (by_run.empty()) continue;
    newest = by_run.rbegin()->second;
    for (const RunFigure& figure : own) {
      if (by_run[figure.run] != newest) dropped.insert(figure.run);
    }
    std::erase_if(own, [&](const RunFigure& figure) { return dropped.contains(figure.run); });
  }
  if (dropped.empty()) return "";
  return fmt::format("The newest report is {}, so this leaves out {} of another stage.",
                     build::StageText(static_cast<build::Stage>(newest)),
                     Counted(std::ssize(dropped), "run"));
}

std::vector<std::string> DropUnlikeStages(CheckedRuns& runs) {
  std::map<double, std::set<std::string>> prefixes_by_stage;
  for (auto& [key, figures] : runs.baseline.series) {
    const std::map<size_t, double> own = StagesOf(runs.candidates, key);
    if (own.empty()) continue;
    std::map<size_t, double> earlier = StagesOf(runs.baseline, key);
    const double stage = own.rbegin()->second;
    std::erase_if(figures, [&](const RunFigure& figure) { return earlier[figure.run] != stage; });
    if (figures.empty())
      prefixes_by_stage[stage].insert(key.metric.substr(0, key.metric.find('.')) + ".*");
  }
  std::erase_if(runs.baseline.series, [](const auto& series) { return series.second.empty(); });
  std::vector<std::string> notes;
  notes.reserve(prefixes_by_stage.size());
  for (const auto& [stage, prefixes] : prefixes_by_stage) {
    notes.push_back(fmt::format(
        "The figures {} are not compared: this build's report is {}, and no report of the "
        "baseline is.",
        fmt::join(prefixes, ", "), build::StageText(static_cast<build::Stage>(stage))));
  }
  return notes;
}

std::vector<AcceptedBuild> AcceptedBuildsOf(const CheckedRuns& runs) {
  std::vector<AcceptedBuild> builds;
  for (const RunHistory* side : {&runs.candidates, &runs.baseline}) {
    for (size_t run = 0; run < side->runs.size(); ++run) {
      if (side->runs[run].review() == v1::REVIEW_ACCEPTED)
        builds.push_back({side->Part(run, 1), side == &runs.baseline ? run : SIZE_MAX});
    }
  }
  for (const auto& [figures, place] : runs.accepted)
    builds.push_back({figures, place.merges.empty() ? SIZE_MAX : std::ranges::max(place.merges)});
  return builds;
}

void JudgeSoundness(const CheckedRuns& runs, std::span<const AcceptedBuild> accepted,
                    const v1::Policy& policy, std::vector<v1::CheckResult>& results) {
  for (const Unsoundness& fault : FindUnsoundness(runs)) {
    const auto& [key, outcome, detail] = fault;
    if (!TraitsOf(key, policy).gated) continue;
    const std::string name = FigureName(key.metric, key.subject);
    auto result = std::ranges::find(results, name, &v1::CheckResult::name);
    if (result == results.end()) result = results.emplace(results.end());
    const bool is_miss = WorstMiss(runs.candidates, key).has_value();
    const auto covers = [&](const AcceptedBuild& build) {
      return IsMissAccepted(runs, build, fault.key);
    };
    const bool is_accepted = is_miss ? std::ranges::any_of(accepted, covers) : runs.IsAccepted();
    // Any other acceptance of this work stands, and so does the failure of constraints that
    // vanished.
    if ((result->outcome() == v1::CHECK_OUTCOME_ACCEPTED && !is_miss) ||
        (result->outcome() == v1::CHECK_OUTCOME_FAILED && outcome != v1::CHECK_OUTCOME_FAILED))
      continue;
    *result = ResultOnFigure(key);
    result->set_kind(v1::CHECK_KIND_RUN);
    result->set_outcome(is_accepted ? v1::CHECK_OUTCOME_ACCEPTED : outcome);
    result->set_detail(detail);
  }
}

bool MayVanish(const SeriesKey& key, const RunHistory& candidates) {
  // Edits remove, merge and unroll loops. One that is still there without its II is not pipelined.
  if (key.metric == metric_id::kLoopIi)
    return FiguresOfBuilds(candidates, metric_id::kLoopPipelined, key.subject).empty();
  // A co-simulation that passed is missed by its latency.
  return key.metric == metric_id::kHlsFunctionIi || key.metric == metric_id::kClockLoweredPct ||
         key.metric == metric_id::kCosimPassed;
}

}  // namespace fabscope::history
