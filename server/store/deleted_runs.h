// Deleted runs, which can be restored until they are purged. Purging leaves the bulk to the next
// sweep.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "server/store/runs.h"

namespace fabscope {

// Which deleted runs are meant.
struct DeletedRunKey {
  std::string project;
  std::string run_id;
  // 0 for any.
  int64_t id = 0;
};

absl::Status MoveToDeletedRuns(Database& database, const StoredRun& run);

// The last deleted first. `after` is the time, in microseconds, and the id of the last run of the
// page before.
absl::StatusOr<std::vector<v1::DeletedRun>> SelectDeletedRuns(
    Database& database, const std::string& project,
    std::optional<std::pair<int64_t, int64_t>> after, int32_t limit);

// Of several, the one that was deleted last.
absl::Status RestoreDeletedRun(Database& database, const DeletedRunKey& key,
                               const std::string& new_run_id);

// Returns how many. None is a NOT_FOUND error.
absl::StatusOr<int32_t> PurgeDeletedRuns(Database& database, const DeletedRunKey& key);

// Purges the runs whose week is over, and returns their names.
absl::StatusOr<std::vector<std::string>> PurgeOverdueRuns(Database& database);

}  // namespace fabscope
