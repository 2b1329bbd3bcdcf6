#include "server/service/upkeep.h"

#include "base/parallel.h"
#include "base/status.h"
#include "server/service/log.h"
#include "server/store/deleted_runs.h"
#include "server/store/retention.h"
#include "server/store/sweep.h"
#include "server/store/webhooks.h"

namespace fabscope {
namespace {

constexpr auto kProbePatience = std::chrono::seconds(10);
// libpq counts its own time to connect in whole seconds, and so may give up a little sooner.
constexpr auto kLeastSilence = std::chrono::seconds(8);
constexpr auto kSweepInterval = std::chrono::seconds(600);
constexpr auto kSweepRetryInterval = std::chrono::seconds(10);

absl::Status SweepOnce(Database& database, bool applies_retention) {
  if (applies_retention) {
    ASSIGN_OR_RETURN(const std::vector<std::string> purged, PurgeOverdueRuns(database));
    for (const std::string& run : purged) LogInfo("run_purged", {{"run", run}});
  }
  RETURN_IF_ERROR(SweepExpired(database));
  RETURN_IF_ERROR(RemoveOldDeliveries(database));
  if (applies_retention) {
    RETURN_IF_ERROR(ApplyRetention(
        database, [](const std::string& run) { LogInfo("run_pruned", {{"run", run}}); }));
  }
  LogInfo("upkeep_done");
  return absl::OkStatus();
}

}  // namespace

absl::Status DatabaseProbe::Probe() {
  const auto start = std::chrono::steady_clock::now();
  const auto waited = [start] { return std::chrono::steady_clock::now() - start; };
  const Cancellation late([waited] { return waited() > kProbePatience; });
  absl::Status status = own_.Until(late).Run("SELECT 1");
  // A database that refuses makes calls fail by itself.
  found_silence_ = !status.ok() && waited() > kLeastSilence;
  served_.SetSilent(found_silence_);
  if (!found_silence_) return status;
  return Fail(v1::ERROR_REASON_DATABASE_UNAVAILABLE, "the database has not answered for {} s",
              kProbePatience.count());
}

void WorkUntilStopped(const std::function<absl::StatusOr<bool>()>& work,
                      const std::stop_token& stop) {
  constexpr auto kPauseWhenIdle = std::chrono::seconds(1);
  constexpr auto kPauseAfterFailure = std::chrono::seconds(10);
  while (!stop.stop_requested()) {
    const absl::StatusOr<bool> has_worked = work();
    if (has_worked.ok()) {
      if (!*has_worked) SleepUnlessStopped(kPauseWhenIdle, stop);
    } else if (!stop.stop_requested()) {
      LogError("upkeep_failed", {{"message", MessageOf(has_worked.status())}});
      SleepUnlessStopped(kPauseAfterFailure, stop);
    }
  }
}

void TrimUntilStopped(Cache& cache, const std::stop_token& stop) {
  constexpr auto kKeptUnused = std::chrono::minutes(5);
  while (SleepUnlessStopped(std::chrono::seconds(10), stop))
    cache.DropUnusedSince(std::chrono::steady_clock::now() - kKeptUnused);
}

void SweepUntilStopped(const Database& database, bool applies_retention,
                       const std::stop_token& stop) {
  const auto is_stopped = [&] { return stop.stop_requested(); };
  Database stoppable = database.Until(Cancellation(is_stopped));
  absl::Status status;
  do {
    status = SweepOnce(stoppable, applies_retention);
    if (!status.ok() && !is_stopped()) LogError("upkeep_failed", {{"message", MessageOf(status)}});
  } while (SleepUnlessStopped(status.ok() ? kSweepInterval : kSweepRetryInterval, stop));
}

}  // namespace fabscope
