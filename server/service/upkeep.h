// What a server does unasked: it probes its database, and sweeps.
#pragma once

#include <functional>
#include <stop_token>

#include "server/model/cache.h"
#include "server/store/database.h"

namespace fabscope {

// Finds out whether the database answers, on a connection of its own, so that a server whose
// connections are all in use does not pass for one without a database.
class DatabaseProbe {
 public:
  // `served` is the pool of the server's calls, and must outlive this.
  DatabaseProbe(std::string url, Database& served)
      : own_(std::move(url), Limits()), served_(served) {}

  // Takes up to 10 s. If the database is silent for so long, the served pool is told.
  absl::Status Probe();

  bool found_silence() const { return found_silence_; }

 private:
  Database own_;
  Database& served_;
  bool found_silence_ = false;
};

// Calls `work` again and again, and pauses whenever it finds nothing to do or fails.
void WorkUntilStopped(const std::function<absl::StatusOr<bool>()>& work,
                      const std::stop_token& stop);

// Removes what has expired, now and every 10 minutes. With `applies_retention`, it also purges runs
// that were deleted a week ago, and prunes runs by their projects' policies.
void SweepUntilStopped(const Database& database, bool applies_retention,
                       const std::stop_token& stop);

// Gives back the memory of what nobody has asked for in a while.
void TrimUntilStopped(Cache& cache, const std::stop_token& stop);

}  // namespace fabscope
