// Keeps a correction of the importers from passing for a change in the design. Pruned runs cannot
// be read again, so a history may mix revisions for good. Users' own figures depend on none.
#pragma once

#include <vector>

#include "server/analysis/history/check.h"

namespace fabscope::history {

class Readings {
 public:
  explicit Readings(const std::vector<v1::Run>& runs);

  // The figures in lists that were each read alike.
  std::vector<std::vector<RunFigure>> Separate(const SeriesKey& key,
                                               const std::vector<RunFigure>& figures) const;

 private:
  std::vector<size_t> of_runs_;
};

// Whether any series has figures that were read in different ways.
bool MixesReadings(const RunHistory& history);

// How many runs of each kind lose a figure.
struct DroppedRuns {
  int64_t candidates = 0;
  int64_t baseline = 0;
  int64_t accepted = 0;
};

// Keeps only the figures that were read as the newest candidate's were.
DroppedRuns DropOtherReadings(CheckedRuns& runs);

// Sentences for the baseline's text, each after a space. Empty if no run was dropped.
std::string TextOf(const DroppedRuns& dropped);

}  // namespace fabscope::history
