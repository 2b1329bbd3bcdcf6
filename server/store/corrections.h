// Corrects what uploads said. The uploads themselves stay as they were.
#pragma once

#include "fabscope/v1/metric.pb.h"
#include "fabscope/v1/project.pb.h"
#include "fabscope/v1/upload.pb.h"
#include "server/store/runs.h"

namespace fabscope {

// Marks the run as a copy if an earlier one of its test has its measurements under another commit.
absl::Status JudgeStaleness(Transaction& transaction, int64_t run);

// Applies the test, branch and labels that `request` has. The transaction holds the run's lock.
absl::Status CorrectRun(Transaction& transaction, int64_t run, const v1::UpdateRunRequest& request);

// Returns how many runs it changed. Having none to change is NOT_FOUND.
absl::StatusOr<int64_t> RenameInRuns(Database& database, const std::string& project,
                                     const v1::RenameInHistoryRequest& rename);

// Gives what a new import of the run found the names that its old one was given.
absl::Status RepeatRenames(Transaction& transaction, int64_t run, std::string& platform,
                           std::vector<v1::Metric>& metrics);

struct CorrectedRun {
  std::string run_id;
  std::string fingerprint;
  int64_t upload = 0;
};

// The newest few that are not pruned, and whose corrections made them as `spec` says.
absl::StatusOr<std::vector<CorrectedRun>> SelectRunsCorrectedTo(Database& database,
                                                                const std::string& project,
                                                                const v1::RunSpec& spec,
                                                                const std::string& measurement_id);

}  // namespace fabscope
