#include "server/service/upkeep.h"

#include <condition_variable>

#include "base/status.h"
#include "server/service/log.h"
#include "server/store/retention.h"
#include "server/store/sweep.h"

namespace fabscope {
namespace {

constexpr auto kProbePatience = std::chrono::seconds(5);
constexpr auto kSweepInterval = std::chrono::seconds(600);
constexpr auto kSweepRetryInterval = std::chrono::seconds(10);

absl::Status SweepOnce(Database& database, bool prunes) {
  RETURN_IF_ERROR(SweepExpired(database));
  if (prunes) {
    RETURN_IF_ERROR(ApplyRetention(
        database, [](const std::string& run) { LogInfo("run_pruned", {{"run", run}}); }));
  }
  LogInfo("upkeep_done");
  return absl::OkStatus();
}

}  // namespace

absl::Status ProbeDatabase(const Database& database) {
  const auto deadline = std::chrono::steady_clock::now() + kProbePatience;
  const Cancellation late([deadline] { return std::chrono::steady_clock::now() > deadline; });
  absl::Status status = database.Until(late).Run("SELECT 1");
  if (!absl::IsCancelled(status)) return status;
  return Fail(v1::ERROR_REASON_DATABASE_UNAVAILABLE, "the database has not answered for {} s",
              kProbePatience.count());
}

void SweepUntilStopped(const Database& database, bool prunes, const std::stop_token& stop) {
  const auto is_stopped = [&] { return stop.stop_requested(); };
  Database stoppable = database.Until(Cancellation(is_stopped));
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any pause;
  absl::Status status;
  do {
    status = SweepOnce(stoppable, prunes);
    if (!status.ok() && !is_stopped()) LogError("upkeep_failed", {{"message", MessageOf(status)}});
  } while (
      !pause.wait_for(lock, stop, status.ok() ? kSweepInterval : kSweepRetryInterval, is_stopped));
}

}  // namespace fabscope
