// Reading the catalog of projects and runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fabscope/v1/run.pb.h"
#include "server/store/database.h"

namespace fabscope {

struct StoredRun {
  int64_t id = 0;
  int64_t upload = 0;
  // Without its link and details.
  v1::Run run;
};

// One term of a filter on runs. The service has checked that its three parts suit each other.
struct RunCondition {
  // A column of the runs, or `order`, or `labels` with `label` set.
  std::string field;
  std::string label;
  // One of = != < <= > >=, or : for "contains", ^@ for "starts with", and ~ or !~ for a
  // regular expression.
  std::string comparison;
  // For a time, microseconds since the epoch.
  std::string value;
};

struct RunQuery {
  std::string project;
  std::vector<RunCondition> conditions;
  // Only runs of this branch, or of none.
  std::optional<std::string> base_branch;
  // Only runs of these whole hashes.
  std::optional<std::vector<std::string>> of_commits;
  // Only runs whose upload did not describe their commit.
  bool only_without_git = false;
  // If there are any, only runs with a figure in one of these series.
  std::vector<int64_t> with_series;
  // The order and id of the last run of the page before.
  std::optional<std::pair<int64_t, int64_t>> after;
  int32_t limit = 0;
};

// What to select from a table of runs, called `r`, for RunOfRow. More columns may follow.
std::string RunColumns();
absl::StatusOr<StoredRun> RunOfRow(const SqlRow& row);

// As the column `labels` holds them.
std::string JsonOfLabels(const google::protobuf::Map<std::string, std::string>& labels);

// Returns its id.
absl::StatusOr<int64_t> FindProject(Database& database, const std::string& project);

// An empty `only` is any.
absl::StatusOr<std::vector<v1::Project>> SelectProjects(Database& database, const std::string& only,
                                                        const std::string& after_name,
                                                        int32_t limit);

// Highest order first. An unknown project is NOT_FOUND.
absl::StatusOr<std::vector<StoredRun>> SelectRuns(Database& database, const RunQuery& query);

// `run_id` may be `latest`.
absl::StatusOr<StoredRun> FindRun(Database& database, const std::string& project,
                                  const std::string& run_id);

absl::StatusOr<std::optional<StoredRun>> FindRunOfUpload(Database& database, int64_t upload);
absl::StatusOr<std::optional<StoredRun>> FindRunById(Database& database, int64_t id);

struct LockedRun {
  int64_t import = 0;
  bool pruned = false;
};

// Takes the locks of the run and its project, and returns the run as it is now.
absl::StatusOr<LockedRun> LockRun(Transaction& transaction, const StoredRun& run);

}  // namespace fabscope
