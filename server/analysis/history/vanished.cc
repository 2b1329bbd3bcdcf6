#include "server/analysis/history/vanished.h"

#include <algorithm>
#include <set>

#include "server/analysis/history/levels.h"
#include "server/analysis/history/points.h"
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
  // By metric and subject, with the recent runs that have it.
  std::map<SeriesKey, std::pair<SeriesKey, std::set<size_t>>> lacking;
  for (const auto& [key, figures] : baseline.series) {
    if (HasFigure(candidates, key)) continue;
    auto& [named, runs] = lacking[{key.metric, IsOfCard(key) ? "" : key.subject}];
    named = key;
    for (const RunFigure& figure : figures) {
      if (commits.PlaceOf(figure.run) >= first) runs.insert(figure.run);
    }
  }
  std::vector<VanishedFigure> vanished;
  for (const auto& [name, found] : lacking) {
    const auto& [key, runs] = found;
    std::set<size_t> places;
    for (const size_t run : runs) places.insert(commits.PlaceOf(run));
    if (runs.empty() || !IsExpected(places, first, commits.size())) continue;
    const size_t gaps = *runs.rbegin() - *runs.begin() + 1 - runs.size();
    vanished.push_back({.key = key, .comes_and_goes = gaps >= 2});
  }
  return vanished;
}

}  // namespace fabscope::history
