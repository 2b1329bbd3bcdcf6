// Finds the runs that can be compared with one another.
#pragma once

#include "fabscope/v1/history.pb.h"
#include "server/service/call.h"
#include "server/store/runs.h"

namespace fabscope {

struct OpenedProject {
  std::string name;
  int64_t id = 0;
  v1::Policy policy;
};

// Takes `projects/P`.
absl::StatusOr<OpenedProject> OpenProject(const Call& call, const std::string& name);
// Takes `projects/P/runs/R`.
absl::StatusOr<OpenedProject> OpenProjectOfRun(const Call& call, const std::string& run);

// The policy's labels, as `labels.KEY`, and then `more`.
std::vector<std::string> GroupKeys(
    const v1::Policy& policy, const google::protobuf::RepeatedPtrField<std::string>& more = {});

struct CohortRuns {
  v1::Cohort cohort;
  // Oldest first.
  std::vector<StoredRun> runs;
};

// `runs` come newest first.
std::vector<CohortRuns> SplitIntoCohorts(std::vector<StoredRun> runs,
                                         const std::vector<std::string>& group_keys);

// Whether a run that broke may be of the cohort of `member`. One that broke early names no platform
// and no target.
bool MayBeOfCohort(const v1::Run& broken, const v1::Run& member, const v1::Policy& policy);

// Of those that count for a baseline.
std::vector<RunCondition> ConditionsOfUsableRuns();

// Finds the cohort's runs that meet `conditions`; it has no limit yet.
RunQuery QueryOfCohort(const OpenedProject& project, const v1::Cohort& cohort,
                       std::vector<RunCondition> conditions);

// Narrows the query to the test's base branch, unless it names a branch itself. Says whether that
// leaves any recent run out.
absl::StatusOr<bool> KeepToBaseBranch(const Call& call, const OpenedProject& project,
                                      const std::string& test, RunQuery& query);

}  // namespace fabscope
