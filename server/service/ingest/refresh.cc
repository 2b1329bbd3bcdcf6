#include "server/service/ingest/refresh.h"

#include <set>
#include <thread>

#include "base/parallel.h"
#include "base/status.h"
#include "base/text.h"
#include "server/model/diagnostic_kinds.h"
#include "server/service/ingest/current_revisions.h"
#include "server/service/ingest/ingest.h"
#include "server/service/log.h"
#include "server/service/open_run.h"
#include "server/service/upkeep.h"
#include "server/store/sweep.h"

namespace fabscope {
namespace {

using std::chrono::steady_clock;

// Outdated runs can come later too, from an older server that shares the database.
constexpr auto kSurveyInterval = std::chrono::minutes(10);
constexpr auto kIdlePause = std::chrono::seconds(2);
// A run that brings the server down must not do so at every start.
constexpr int64_t kMaxTries = 3;

absl::Status QueueOutdatedRuns(Database& database) {
  ASSIGN_OR_RETURN(const std::vector<RunsOfRevisions> groups,
                   CountRunsByRevisions(database, /*project=*/0));
  for (const RunsOfRevisions& group : groups) {
    if (group.pruned || !IsBehind(ParseRevisions(group.revisions), CurrentRevisions())) continue;
    RETURN_IF_ERROR(QueueRunsOfRevisions(database, group.revisions, SumOfCurrentRevisions()));
  }
  return absl::OkStatus();
}

// Renews the claim until it is destroyed.
std::jthread KeepClaim(const Database& database, int64_t run) {
  return std::jthread([&database, run](const std::stop_token& stop) {
    Database stoppable = database.Until(Cancellation([&stop] { return stop.stop_requested(); }));
    // If the claim lapses, another server may do the same work, but only one result is kept.
    while (SleepUnlessStopped(kClaimTime / 3, stop)) RenewClaim(stoppable, run).IgnoreError();
  });
}

// An import succeeds as long as one file can be read, but a refresh must not cost a run figures.
absl::Status CheckNoFileIsLost(const Profile& before, const Profile& after) {
  std::set<std::string> was_read;
  for (const v1::RunFile& file : before.files()) {
    if (file.use() == v1::FILE_USE_IMPORTED) was_read.insert(file.path());
  }
  for (const v1::Diagnostic& old : before.diagnostics()) {
    if (old.code() == kUnreadableFile.code) was_read.erase(old.file());
  }
  for (const v1::Diagnostic& now : after.diagnostics()) {
    if (now.code() == kUnreadableFile.code && was_read.contains(now.file()))
      return Fail(v1::ERROR_REASON_UNREADABLE_FILE, "{}: {}", now.file(), now.message());
  }
  return absl::OkStatus();
}

absl::Status ReadAgain(const Call& call, const StoredRun& stored) {
  const std::jthread keeper = KeepClaim(call.backend.database, stored.id);
  ASSIGN_OR_RETURN(const StoredUpload upload, FindUpload(call.database(), stored.upload));
  ASSIGN_OR_RETURN(const Ingested ingested, IngestOutOfTurn(call, upload));
  // A profile that is damaged has nothing left to lose.
  const absl::StatusOr<OpenedRun> before = OpenRun(call, stored.run.name());
  if (absl::IsUnavailable(before.status())) return before.status();
  absl::Status replaced =
      before.ok() ? CheckNoFileIsLost(before->profile(), ingested.profile) : absl::OkStatus();
  if (replaced.ok()) {
    replaced =
        ReplaceImport(call.database(), stored, ingested.outcome, Replaces::kOnlyTheImportSeen);
  }
  if (!replaced.ok())
    AbandonImport(call.database(), ingested.outcome.run.import_id()).IgnoreError();
  return replaced;
}

// An error is the server's or the database's. One that is the run's own is recorded with it.
absl::Status RefreshClaimed(const Call& call, const RefreshClaim& claim) {
  ASSIGN_OR_RETURN(const std::optional<StoredRun> stored, FindRunById(call.database(), claim.run));
  if (!stored || stored->run.pruned() || !IsOutdated(stored->run))
    return call.database().Run(kDropRefresh, {claim.run});

  absl::Status outcome =
      claim.tries > kMaxTries
          ? Fail(v1::ERROR_REASON_INTERNAL,
                 "a server died each of the {} times that it read this run", kMaxTries)
          : ReadAgain(call, *stored);
  if (outcome.ok()) {
    LogInfo("run_refreshed", {{"run", stored->run.name()}});
    return outcome;
  }
  if (absl::IsUnavailable(outcome) || !call.cancellation.Check().ok()) return outcome;

  ASSIGN_OR_RETURN(const std::optional<StoredRun> now, FindRunById(call.database(), claim.run));
  // Whoever has deleted, pruned or read it meanwhile has also taken it out of the queue.
  if (!now || now->run.pruned() || now->run.import_id() != stored->run.import_id())
    return absl::OkStatus();
  LogError("refresh_failed", {{"run", stored->run.name()}, {"message", MessageOf(outcome)}});
  return MarkRefreshFailed(call.database(), claim.run, ToText(MessageOf(outcome)));
}

class Refresher {
 public:
  Refresher(const Call& call, const std::function<void(const RefreshCounts&)>& report)
      : call_(call), report_(report) {}

  // False if there was no run to read.
  absl::StatusOr<bool> RefreshNext() {
    RETURN_IF_ERROR(SurveyAndReportIfDue());
    ASSIGN_OR_RETURN(const std::optional<RefreshClaim> claim,
                     ClaimRefresh(call_.database(), SumOfCurrentRevisions()));
    if (!claim) return false;
    absl::Status status = RefreshClaimed(call_, *claim);
    if (status.ok()) return true;
    GiveBack(*claim);
    return status;
  }

 private:
  absl::Status SurveyAndReportIfDue() {
    const steady_clock::time_point now = steady_clock::now();
    if (!has_retried_) {
      // A limit may have been raised with this start.
      RETURN_IF_ERROR(RetryFailedRefreshes(call_.database(), kMaxTries));
      has_retried_ = true;
    }
    if (now >= next_survey_) {
      RETURN_IF_ERROR(QueueOutdatedRuns(call_.database()));
      next_survey_ = now + kSurveyInterval;
    }
    if (now < next_report_) return absl::OkStatus();
    ASSIGN_OR_RETURN(const RefreshCounts counts, CountRefreshes(call_.database()));
    report_(counts);
    next_report_ = now + kIdlePause;
    return absl::OkStatus();
  }

  // Also while the server stops, but without holding that up for long.
  void GiveBack(const RefreshClaim& claim) const {
    const steady_clock::time_point deadline = steady_clock::now() + kIdlePause;
    Database briefly = call_.backend.database.Until(
        Cancellation([deadline] { return steady_clock::now() > deadline; }));
    ReleaseClaim(briefly, claim.run).IgnoreError();
  }

  const Call& call_;
  const std::function<void(const RefreshCounts&)>& report_;
  bool has_retried_ = false;
  steady_clock::time_point next_survey_;
  steady_clock::time_point next_report_;
};

}  // namespace

void RefreshUntilStopped(Backend& backend, const std::function<void(const RefreshCounts&)>& report,
                         const std::stop_token& stop) {
  const Call call{.backend = backend,
                  .cancellation = Cancellation([&stop] { return stop.stop_requested(); })};
  Refresher refresher(call, report);
  WorkUntilStopped([&] { return refresher.RefreshNext(); }, stop);
}

absl::StatusOr<int64_t> RefreshFirst(const Call& call, std::span<const StoredRun> runs) {
  std::vector<int64_t> outdated;
  for (const StoredRun& stored : runs) {
    if (!stored.run.pruned() && IsOutdated(stored.run)) outdated.push_back(stored.id);
  }
  if (outdated.empty() || !call.backend.refreshes) return 0;
  return QueueRunsFirst(call.database(), outdated, SumOfCurrentRevisions());
}

}  // namespace fabscope
