#include "server/analysis/history/levels.h"

#include <algorithm>

namespace fabscope::history {
namespace {

// Two builds of the same sources differ by their placement and clocks, and runs of one build do
// not.
void KeepToBinary(const RunHistory& baseline, const std::string& binary_id,
                  std::vector<std::vector<RunFigure>>& levels, Probe& probe) {
  const auto is_of_binary = [&](const RunFigure& figure) {
    return baseline.runs[figure.run].binary_id() == binary_id;
  };
  std::vector<RunFigure> same;
  std::ranges::copy_if(levels.back(), std::back_inserter(same), is_of_binary);
  if (binary_id.empty() || same.size() < kRunsForStatistics || same.size() == levels.back().size())
    return;
  levels = {std::move(same)};
  probe.is_of_one_binary = true;
}

}  // namespace

std::set<size_t> AcceptedPlaces(const RunHistory& baseline, const Commits& commits) {
  std::set<size_t> places;
  for (size_t run = 0; run < baseline.runs.size(); ++run) {
    if (baseline.runs[run].review() == v1::REVIEW_ACCEPTED) places.insert(commits.PlaceOf(run));
  }
  return places;
}

void FindLevels(const RunHistory& baseline, const Commits& commits,
                const std::vector<RunFigure>& figures, std::set<size_t> starts,
                const std::string& binary_id, Probe& probe) {
  const std::vector<SeriesPoint> points = commits.PointsOf(figures);
  if (points.empty()) return;
  const Moves moves = FindMoves(ValuesOf(points));
  if (!moves.drifts.empty() && moves.drifts.back().LastsToEndOf(points.size()))
    probe.drift = moves.drifts.back();
  starts.insert(0);
  for (const LevelShift& shift : moves.shifts) starts.insert(points[shift.index].place);

  std::map<size_t, std::vector<RunFigure>> by_start;
  for (const RunFigure& figure : figures)
    by_start[*std::prev(starts.upper_bound(commits.PlaceOf(figure.run)))].push_back(figure);
  std::vector<std::vector<RunFigure>> levels;
  levels.reserve(by_start.size());
  for (auto& [start, level] : by_start) levels.push_back(std::move(level));
  KeepToBinary(baseline, binary_id, levels, probe);

  for (const std::vector<RunFigure>& level : levels) {
    std::vector<double>& values = probe.earlier_levels.emplace_back(level.size());
    std::ranges::transform(level, values.begin(), &RunFigure::value);
    probe.commit_levels.push_back(ValuesOf(commits.PointsOf(level)));
  }
  probe.baseline = std::move(probe.earlier_levels.back());
  probe.earlier_levels.pop_back();
}

}  // namespace fabscope::history
