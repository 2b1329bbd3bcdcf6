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

// Keeps only the figures that were read as the newest candidate's were. Returns how many runs of
// the baseline lose any.
int64_t DropOtherReadings(CheckedRuns& runs);

}  // namespace fabscope::history
