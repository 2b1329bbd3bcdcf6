// Finds the accepted runs that speak for a check's candidates.
#pragma once

#include "server/service/gate/baselines.h"

namespace fabscope {

struct Acceptances {
  // Those that cover the candidates, and that the baseline does not hold yet.
  std::vector<StoredRun> runs;
  // For a failure on the base branch: names an acceptance that may have been meant for it.
  std::string hint;
};

// The first run of the baseline that holds an accepted work is marked as accepted. An empty
// baseline gets the newest accepted run that covers the candidates.
absl::StatusOr<Acceptances> ApplyAcceptances(const CheckedCohort& checked, Baseline& baseline);

}  // namespace fabscope
