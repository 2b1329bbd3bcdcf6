// The cache of each test's status. The database gives a test a new version whenever its runs or its
// project's policy change.
#pragma once

#include <optional>

#include "server/store/database.h"

namespace fabscope {

struct CachedStatus {
  std::string test;
  int64_t version = 0;
  // Serialized. Nothing if it is not of this version and maker.
  std::optional<std::string> status;
  // The greatest of all the project's tests.
  int64_t project_version = 0;
  // The status holds only until any test of the project changes.
  bool depends_on_others = false;
};

// An empty `test` is any.
absl::StatusOr<std::vector<CachedStatus>> SelectStatuses(Database& database, int64_t project,
                                                         const std::string& test,
                                                         const std::string& maker);

// Does nothing if the test has changed meanwhile.
absl::Status CacheStatus(Database& database, int64_t project, const CachedStatus& cached,
                         const std::string& maker);

// Among the runs of a commit that are not excluded, where these labels tell cohorts apart.
absl::StatusOr<int64_t> CountCohortsOfCommit(Database& database, int64_t project,
                                             const std::string& commit,
                                             const std::vector<std::string>& labels);

// Commits of this branch, or of none, whose first run has a higher order and that lack this
// test. The oldest two.
absl::StatusOr<std::vector<std::string>> SelectCommitsWithout(Database& database, int64_t project,
                                                              const std::string& test,
                                                              const std::string& branch,
                                                              int64_t after_order);

}  // namespace fabscope
