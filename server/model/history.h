// The metrics of some runs, side by side.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "fabscope/v1/run.pb.h"

namespace fabscope {

struct SeriesKey {
  std::string metric;
  std::string subject;
  v1::Source source = v1::SOURCE_UNSPECIFIED;

  friend auto operator<=>(const SeriesKey&, const SeriesKey&) = default;
};

struct RunFigure {
  // An index of the history's runs.
  size_t run = 0;
  double value = 0;
  v1::Quality quality = v1::QUALITY_GOOD;
};

struct RunHistory {
  void Append(const RunHistory& later);
  // Of so many runs from `first` on.
  RunHistory Part(size_t first, size_t count) const;

  // Of one cohort, oldest first.
  std::vector<v1::Run> runs;
  // Each in the order of the runs.
  std::map<SeriesKey, std::vector<RunFigure>> series;
};

}  // namespace fabscope
