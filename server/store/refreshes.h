// The queue of runs to read again, which all servers of a database share. A `goal` is the sum of a
// server's revisions.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "fabscope/v1/run.pb.h"
#include "server/store/database.h"

namespace fabscope {

// A claim that is not renewed lapses after this.
inline constexpr auto kClaimTime = std::chrono::seconds(15);

// Takes the run `$1` out of the queue.
inline constexpr const char* kDropRefresh = "DELETE FROM refreshes WHERE run_id = $1";

struct RunsOfRevisions {
  std::string revisions;
  bool pruned = false;
  // Their refresh has failed.
  bool failed = false;
  int64_t count = 0;
};

// Reads every run of the project, or with 0 of all.
absl::StatusOr<std::vector<RunsOfRevisions>> CountRunsByRevisions(Database& database,
                                                                  int64_t project);

// Both leave a failed run alone, unless the goal has risen since. The second puts the runs at the
// front, and says how many of them now wait for a server with this goal.
absl::Status QueueRunsOfRevisions(Database& database, const std::string& revisions, int32_t goal);
absl::StatusOr<int64_t> QueueRunsFirst(Database& database, const std::vector<int64_t>& runs,
                                       int32_t goal);

struct RefreshClaim {
  int64_t run = 0;
  // With this one.
  int64_t tries = 0;
};

// The urgent first, then the newest. Nothing if no run waits that no other server has claimed.
absl::StatusOr<std::optional<RefreshClaim>> ClaimRefresh(Database& database, int32_t goal);
absl::Status RenewClaim(Database& database, int64_t run);
// Gives the claim back, and does not count the try.
absl::Status ReleaseClaim(Database& database, int64_t run);
absl::Status MarkRefreshFailed(Database& database, int64_t run, const std::string& message);

// Queues the failed again, but for those that were claimed more than `max_tries` times.
absl::Status RetryFailedRefreshes(Database& database, int64_t max_tries);

struct RefreshCounts {
  int64_t waiting = 0;
  int64_t failed = 0;
};

absl::StatusOr<RefreshCounts> CountRefreshes(Database& database);

// Of the project, or with 0 of all; the newest first.
absl::StatusOr<std::vector<v1::RefreshFailure>> SelectRefreshFailures(Database& database,
                                                                      int64_t project,
                                                                      int32_t limit);

}  // namespace fabscope
