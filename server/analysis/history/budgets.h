// The fixed limits of a policy, which need no baseline.
#pragma once

#include <vector>

#include "fabscope/v1/check.pb.h"
#include "fabscope/v1/policy.pb.h"
#include "server/model/history.h"

namespace fabscope::history {

// A result for each figure that a budget covers. A budget without any is skipped, unless it names
// this test or its figure is among the `vanished` ones of the baseline.
std::vector<v1::CheckResult> JudgeBudgets(RunHistory candidates,
                                          const std::vector<SeriesKey>& vanished,
                                          const v1::Policy& policy);

// Marks as missing each budget that no test has a figure for, as it may well be misspelt. If it
// is among those `asked` for in this very check, it fails.
void FlagIdleBudgets(std::vector<v1::TestCheck>& tests, const std::vector<v1::Budget>& asked);

}  // namespace fabscope::history
