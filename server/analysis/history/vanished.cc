#include "server/analysis/history/vanished.h"

#include <algorithm>
#include <set>
#include <utility>

#include "server/analysis/history/builds.h"
#include "server/analysis/history/levels.h"
#include "server/analysis/history/points.h"
#include "server/analysis/history/tolerance.h"
#include "server/catalog/catalog.h"

namespace fabscope::history {
namespace {

constexpr size_t kRecentCommits = 10;

bool IsOfCard(const SeriesKey& key) {
  return catalog::KindOfMetric(key.metric, key.source).subjects_are_cards;
}

// One commit that lost the figure does not make that the rule.
bool IsExpected(const std::set<size_t>& places, size_t first, size_t end) {
  if (places.contains(end - 1)) return true;
  return end >= first + 2 && places.contains(end - 2) &&
         (end == first + 2 || places.contains(end - 3));
}

// By metric and subject, the runs that have the figure from any source.
std::map<SeriesKey, std::set<size_t>> RunsOfFigures(const RunHistory& history) {
  std::map<SeriesKey, std::set<size_t>> runs;
  for (const auto& [key, figures] : history.series) {
    std::set<size_t>& own = runs[{key.metric, IsOfCard(key) ? "" : key.subject}];
    for (const RunFigure& figure : figures) own.insert(figure.run);
  }
  return runs;
}

bool IsInEverySoundRun(const std::set<size_t>& having, const RunHistory& history) {
  for (size_t run = 0; run < history.runs.size(); ++run) {
    if (!having.contains(run) && WhyLeftOut(history.runs[run]).empty()) return false;
  }
  return true;
}

}  // namespace

bool HasFigure(const RunHistory& history, const SeriesKey& key) {
  const auto same = history.series.lower_bound({key.metric, IsOfCard(key) ? "" : key.subject});
  return same != history.series.end() && same->first.metric == key.metric &&
         (same->first.subject == key.subject || IsOfCard(key));
}

std::vector<VanishedFigure> FindVanished(const RunHistory& candidates, const RunHistory& baseline) {
  const Commits commits(baseline.runs);
  const std::set<size_t> accepted = AcceptedPlaces(baseline, commits);
  const size_t first = std::max(accepted.empty() ? 0 : *accepted.rbegin(),
                                commits.size() - std::min(commits.size(), kRecentCommits));
  std::map<SeriesKey, std::set<size_t>> of_baseline = RunsOfFigures(baseline);
  std::map<SeriesKey, std::set<size_t>> of_candidates = RunsOfFigures(candidates);
  std::vector<VanishedFigure> vanished;
  for (const auto& [key, figures] : baseline.series) {
    const SeriesKey name{key.metric, IsOfCard(key) ? "" : key.subject};
    const std::set<size_t> runs = std::exchange(of_baseline[name], {});
    const std::set<size_t>& repeats = of_candidates[name];
    if (runs.empty() || (!repeats.empty() && IsInEverySoundRun(repeats, candidates))) continue;
    std::set<size_t> having;
    std::set<size_t> lacking;
    for (size_t run = *runs.begin(); run <= *runs.rbegin(); ++run) {
      if (commits.PlaceOf(run) >= first)
        (runs.contains(run) ? having : lacking).insert(commits.PlaceOf(run));
    }
    if (!IsExpected(having, first, commits.size())) continue;
    if (MayVanish(key, candidates)) continue;
    // The uploads of one commit may each hold a part of its figures.
    if (!repeats.empty() && !IsInEverySoundRun(runs, baseline)) continue;
    vanished.push_back({.key = key,
                        .comes_and_goes = lacking.size() >= 2,
                        .is_in_other_repeats = !repeats.empty()});
  }
  return vanished;
}

v1::CheckResult JudgeVanished(const VanishedFigure& figure) {
  v1::CheckResult result = ResultOnFigure(figure.key);
  result.set_outcome(figure.comes_and_goes ? v1::CHECK_OUTCOME_MISSING : v1::CHECK_OUTCOME_FAILED);
  result.set_detail(figure.comes_and_goes ? "only some runs have it"
                    : figure.is_in_other_repeats
                        ? "it vanished in one of the repeats"
                        : "it vanished: the baseline has it, and this run does not");
  return result;
}

}  // namespace fabscope::history
