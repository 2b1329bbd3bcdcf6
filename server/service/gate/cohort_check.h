// Reads all that the verdict on one cohort needs, and gives it.
#pragma once

#include "server/service/gate/baselines.h"

namespace fabscope {

// BUSY while runs that matter are being read again after an upgrade.
absl::StatusOr<v1::TestCheck> CheckCohort(const CheckedCohort& checked,
                                          const history::CheckRules& rules);

}  // namespace fabscope
