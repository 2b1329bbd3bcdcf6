// Finds the accepted runs that speak for a check's candidates.
#pragma once

#include "server/service/gate/baselines.h"

namespace fabscope {

struct Acceptances {
  // Those that cover the candidates, and that the baseline lacks, with the place of each.
  std::vector<StoredRun> runs;
  std::vector<history::AcceptedPlace> places;
  // For a failure on the base branch: names an acceptance that may have been meant for it.
  std::string hint;
};

// An empty baseline gets the newest accepted run that covers the candidates.
absl::StatusOr<Acceptances> FindAcceptances(const CheckedCohort& checked, Baseline& baseline);

}  // namespace fabscope
