// Drops the files and spans of old runs. Their metrics and whole-run tables stay.
#pragma once

#include "fabscope/v1/run.pb.h"
#include "server/model/cancellation.h"
#include "server/store/database.h"

namespace fabscope {

struct PruneOrder {
  std::string project;
  int32_t keep_days = 0;
  bool dry_run = false;
  int32_t max_runs = INT32_MAX;
};

// The oldest first, each in a transaction of its own. Pinned runs are spared.
absl::StatusOr<v1::PruneRunsResponse> PruneOldRuns(Database& database, const PruneOrder& order,
                                                   const Cancellation& cancellation);

// For every project whose policy has `keep_days`, a bounded number of runs. Returns how many in
// all.
absl::StatusOr<int64_t> ApplyRetention(Database& database);

}  // namespace fabscope
