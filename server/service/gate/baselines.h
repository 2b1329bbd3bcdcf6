// Chooses the runs that a check judges its candidates by.
#pragma once

#include "fabscope/v1/check.pb.h"
#include "server/model/history.h"
#include "server/service/cohorts.h"

namespace fabscope {

struct Baseline {
  // Oldest first.
  std::vector<StoredRun> runs;
  std::string text;
};

absl::StatusOr<Baseline> ChooseBaseline(const Call& call, const OpenedProject& project,
                                        const v1::CheckRunsRequest& request,
                                        const CohortRuns& candidates);

// The accepted candidates, and what was lately accepted on other branches, which a merge brings in.
absl::StatusOr<std::vector<StoredRun>> AcceptedRuns(const Call& call, const OpenedProject& project,
                                                    const CohortRuns& candidates,
                                                    const Baseline& baseline);

}  // namespace fabscope
