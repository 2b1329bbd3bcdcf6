// Reads how one test stands on its base branch. The status and the notices both go by this.
#pragma once

#include "fabscope/v1/dashboard.pb.h"
#include "server/model/history.h"
#include "server/service/cohorts.h"

namespace fabscope {

struct Standing {
  // In the order of their commits, and without the excluded.
  CohortRuns members;
  RunHistory figures;
  std::vector<v1::Change> changes;
  // These are runs that broke before they named their platform, and the test has run well since.
  bool is_past = false;
};

struct TestStandings {
  std::vector<Standing> cohorts;
  // Those that have not run lately, or that are past the most that a test shows.
  int64_t hidden_cohorts = 0;
};

absl::StatusOr<TestStandings> ReadStandings(const Call& call, const OpenedProject& project,
                                            const std::string& test);

// Of an expected test: a commit since its last run that it lacks, once a later one has begun. Or
// nothing.
absl::StatusOr<std::string> FindMissedCommit(const Call& call, const OpenedProject& project,
                                             const std::string& test);

// Checks the member with this index, together with the other runs of its commit.
absl::StatusOr<v1::TestCheck> CheckMember(const Call& call, const OpenedProject& project,
                                          const CohortRuns& members, size_t index);

}  // namespace fabscope
