#include "server/analysis/history/readings.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "server/model/revisions.h"

namespace fabscope::history {
namespace {

void AddRunsOf(const std::vector<v1::Run>& runs, std::vector<const v1::Run*>& list) {
  for (const v1::Run& run : runs) list.push_back(&run);
}

// `readings` are those of the history's runs. Returns how many of them lose a figure.
int64_t KeepOnlyReading(size_t kept, std::span<const size_t> readings, RunHistory& history) {
  std::set<size_t> losers;
  for (auto& [key, figures] : history.series) {
    if (key.source == v1::SOURCE_USER) continue;
    for (const RunFigure& figure : figures) {
      if (readings[figure.run] != kept) losers.insert(figure.run);
    }
    std::erase_if(figures, [&](const RunFigure& figure) { return readings[figure.run] != kept; });
  }
  std::erase_if(history.series, [](const auto& series) { return series.second.empty(); });
  return std::ssize(losers);
}

}  // namespace

Readings::Readings(const std::vector<v1::Run>& runs) {
  std::vector<const v1::Run*> list;
  AddRunsOf(runs, list);
  of_runs_ = ReadingsOf(list);
}

std::vector<std::vector<RunFigure>> Readings::Separate(
    const SeriesKey& key, const std::vector<RunFigure>& figures) const {
  if (key.source == v1::SOURCE_USER) return {figures};
  std::vector<std::vector<RunFigure>> lists;
  for (const RunFigure& figure : figures) {
    const size_t reading = of_runs_[figure.run];
    if (reading >= lists.size()) lists.resize(reading + 1);
    lists[reading].push_back(figure);
  }
  std::erase_if(lists, [](const std::vector<RunFigure>& list) { return list.empty(); });
  return lists;
}

bool MixesReadings(const RunHistory& history) {
  const Readings readings(history.runs);
  return std::ranges::any_of(history.series, [&readings](const auto& series) {
    return readings.Separate(series.first, series.second).size() > 1;
  });
}

DroppedRuns DropOtherReadings(CheckedRuns& runs) {
  std::vector<RunHistory*> histories = {&runs.candidates, &runs.baseline};
  for (AcceptedRun& accepted : runs.accepted) histories.push_back(&accepted.figures);
  std::vector<const v1::Run*> all;
  for (const RunHistory* history : histories) AddRunsOf(history->runs, all);
  const std::vector<size_t> readings = ReadingsOf(all);

  const size_t kept = readings[runs.candidates.runs.size() - 1];
  DroppedRuns dropped;
  std::span<const size_t> rest = readings;
  for (RunHistory* history : histories) {
    int64_t& count = history == &runs.candidates ? dropped.candidates
                     : history == &runs.baseline ? dropped.baseline
                                                 : dropped.accepted;
    count += KeepOnlyReading(kept, rest, *history);
    rest = rest.subspan(history->runs.size());
  }
  return dropped;
}

std::string TextOf(const DroppedRuns& dropped) {
  std::string text;
  const auto add = [&text](int64_t count, std::string_view which) {
    if (count == 0) return;
    text += fmt::format(
        " Another revision of the importers read {} {}, so only your own metrics are compared "
        "from there.",
        Counted(count, "run"), which);
  };
  add(dropped.baseline, "of the baseline");
  add(dropped.candidates, "of this commit");
  add(dropped.accepted, "with an accepted regression");
  return text;
}

}  // namespace fabscope::history
