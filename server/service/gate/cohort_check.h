// Reads all that the verdict on one cohort needs, and gives it.
#pragma once

#include "server/service/gate/baselines.h"

namespace fabscope {

// Of one commit's runs in a cohort, oldest first: leaves those that are repeats of one measurement.
void KeepRepeats(std::vector<StoredRun>& runs);

// BUSY while runs that matter are being read again after an upgrade.
absl::StatusOr<v1::TestCheck> CheckCohort(const CheckedCohort& checked,
                                          const history::CheckRules& rules);

}  // namespace fabscope
