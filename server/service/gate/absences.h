// Says why a check has no baseline, and what to do about it.
#pragma once

#include "server/service/gate/baselines.h"

namespace fabscope {

// Whether no run of another commit came before, on any platform or branch.
absl::StatusOr<bool> IsFirstCommitOfTest(const CheckedCohort& checked);

// Empty unless a base branch was asked for that no run of the project is on.
absl::StatusOr<std::string> WhyBranchIsUnknown(const CheckedCohort& checked,
                                               const std::string& branch);

// Both give a baseline without runs. A test's first run needs none, whatever else is the matter.
absl::StatusOr<Baseline> ExplainMistake(const CheckedCohort& checked, const std::string& cause);
// `query` finds the comparable runs of the base branch.
absl::StatusOr<Baseline> ExplainNoRecentRuns(const CheckedCohort& checked, RunQuery query);

}  // namespace fabscope
