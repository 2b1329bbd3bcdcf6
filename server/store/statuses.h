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
};

// An empty `test` is any.
absl::StatusOr<std::vector<CachedStatus>> SelectStatuses(Database& database, int64_t project,
                                                         const std::string& test,
                                                         const std::string& maker);

// Does nothing if the test has changed meanwhile.
absl::Status CacheStatus(Database& database, int64_t project, const CachedStatus& cached,
                         const std::string& maker);

absl::StatusOr<int64_t> CountTests(Database& database, int64_t project);

}  // namespace fabscope
