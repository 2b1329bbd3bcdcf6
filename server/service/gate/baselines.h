// Chooses the runs that a check judges its candidates by.
#pragma once

#include "fabscope/v1/check.pb.h"
#include "server/analysis/history/check.h"
#include "server/service/cohorts.h"
#include "server/service/lineage.h"

namespace fabscope {

// What the check of one cohort works with.
struct CheckedCohort {
  const Call& call;
  const OpenedProject& project;
  const v1::CheckRunsRequest& request;
  const CohortRuns& candidates;
  Lineage& lineage;
};

struct Baseline {
  // Oldest first.
  std::vector<StoredRun> runs;
  std::string text;
  std::vector<std::string> notes;
  history::Absence absence = history::Absence::kNothingComparable;
};

absl::StatusOr<Baseline> ChooseBaseline(const CheckedCohort& checked);

void DropRuns(std::vector<StoredRun>& runs, const std::vector<StoredRun>& unwanted);

}  // namespace fabscope
