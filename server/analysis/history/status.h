// How tests stand, at a glance.
#pragma once

#include "fabscope/v1/dashboard.pb.h"
#include "server/model/history.h"

namespace fabscope::history {

// All but the verdict. `changes` are those of `figures`, which has at least one run.
v1::TestStatus DescribeStanding(RunHistory figures, const std::vector<v1::Change>& changes,
                                const v1::Policy& policy);

// Why a test did not pass, or what its pass leaves open. Empty for a plain pass.
std::string ReasonOfCheck(const v1::TestCheck& test);

// In seconds from the epoch, as are `uploads`. Nothing if they show no rhythm.
std::optional<int64_t> DueTime(std::vector<int64_t> uploads, const v1::Policy& policy);

// Marks the overdue tests, puts the gravest first, and sums them up.
void ConcludeStatus(int64_t now_seconds, v1::ProjectStatus& status);

}  // namespace fabscope::history
