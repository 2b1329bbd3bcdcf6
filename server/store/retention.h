// Drops the files and spans of old runs. Their metrics and whole-run tables stay.
#pragma once

#include <functional>

#include "fabscope/v1/run.pb.h"
#include "server/model/cancellation.h"
#include "server/store/database.h"

namespace fabscope {

// Told each run's name once it is pruned, so that a later failure hides none.
using OnPruned = std::function<void(const std::string&)>;

struct PruneOrder {
  std::string project;
  int32_t keep_days = 0;
  bool dry_run = false;
  int32_t max_runs = INT32_MAX;
};

// The oldest first, each in a transaction of its own. Pinned runs are spared.
absl::StatusOr<v1::PruneRunsResponse> PruneOldRuns(Database& database, const PruneOrder& order,
                                                   const Cancellation& cancellation,
                                                   const OnPruned& on_pruned);

// For every project whose policy has `keep_days`, a bounded number of runs.
absl::Status ApplyRetention(Database& database, const OnPruned& on_pruned);

}  // namespace fabscope
