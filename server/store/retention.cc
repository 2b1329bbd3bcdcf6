#include "server/store/retention.h"

#include "base/status.h"
#include "fabscope/v1/policy.pb.h"
#include "server/store/refreshes.h"
#include "server/store/runs.h"
#include "server/store/settings.h"
#include "server/store/uploads.h"

namespace fabscope {
namespace {

// Returns the bytes that it frees. Nothing if the run has meanwhile been pinned, pruned or deleted.
absl::StatusOr<std::optional<int64_t>> PruneRun(Database& database, int64_t run, bool dry_run) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
  ASSIGN_OR_RETURN(const SqlRows keys,
                   transaction.Query(fmt::format("SELECT upload_id, import_id FROM runs WHERE id = "
                                                 "$1 AND NOT pruned AND NOT pinned {}",
                                                 dry_run ? "" : "FOR NO KEY UPDATE"),
                                     {run}));
  if (keys.empty()) return std::nullopt;
  int64_t bytes = 0;
  for (const auto& [rows, key] :
       {std::pair("file_pieces WHERE upload_id = $1", keys[0].Int(0)),
        {"chunks WHERE import_id = $1", keys[0].Int(1)},
        {"import_parts WHERE import_id = $1 AND kind = 'fabscope.stored.v1.Slices'",
         keys[0].Int(1)}}) {
    ASSIGN_OR_RETURN(
        const SqlRows sum,
        transaction.Query(fmt::format("SELECT coalesce(sum(octet_length(data)), 0) FROM {}", rows),
                          {key}));
    bytes += sum[0].Int(0);
    if (!dry_run) RETURN_IF_ERROR(transaction.Run(fmt::format("DELETE FROM {}", rows), {key}));
  }
  if (dry_run) return bytes;
  RETURN_IF_ERROR(transaction.Run("UPDATE runs SET pruned = true WHERE id = $1", {run}));
  RETURN_IF_ERROR(transaction.Run(kDropRefresh, {run}));
  RETURN_IF_ERROR(FreeRequestId(transaction, keys[0].Int(0)));
  RETURN_IF_ERROR(transaction.Commit());
  return bytes;
}

}  // namespace

absl::StatusOr<v1::PruneRunsResponse> PruneOldRuns(Database& database, const PruneOrder& order,
                                                   const Cancellation& cancellation,
                                                   const OnPruned& on_pruned) {
  constexpr int kNamedRuns = 100;
  ASSIGN_OR_RETURN(const int64_t project, FindProject(database, order.project));
  ASSIGN_OR_RETURN(const SqlRows old, database.Query(R"(
      SELECT id, name FROM runs
      WHERE project_id = $1 AND NOT pruned AND NOT pinned AND create_time < now() - make_interval(days => $2)
      ORDER BY create_time LIMIT $3)",
                                                     {project, order.keep_days, order.max_runs}));
  v1::PruneRunsResponse pruned;
  pruned.set_keep_days(order.keep_days);
  for (const SqlRow& row : old) {
    RETURN_IF_ERROR(cancellation.Check());
    ASSIGN_OR_RETURN(const std::optional<int64_t> bytes,
                     PruneRun(database, row.Int(0), order.dry_run));
    if (!bytes) continue;
    pruned.set_run_count(pruned.run_count() + 1);
    pruned.set_size_bytes(pruned.size_bytes() + *bytes);
    const std::string name = fmt::format("projects/{}/runs/{}", order.project, row.Text(1));
    if (!order.dry_run) on_pruned(name);
    if (pruned.runs_size() < kNamedRuns) pruned.add_runs(name);
  }
  return pruned;
}

absl::Status ApplyRetention(Database& database, const OnPruned& on_pruned) {
  constexpr int32_t kRunsAtOnce = 500;
  ASSIGN_OR_RETURN(const SqlRows policies,
                   database.Query("SELECT projects.name, value FROM settings JOIN projects ON id = "
                                  "project_id WHERE kind = $1",
                                  {v1::Policy::descriptor()->full_name()}));
  for (const SqlRow& row : policies) {
    v1::Policy policy;
    RETURN_IF_ERROR(FromJson(row.Text(1), policy));
    if (policy.keep_days() <= 0) continue;
    RETURN_IF_ERROR(PruneOldRuns(database, {row.Text(0), policy.keep_days(), false, kRunsAtOnce},
                                 Cancellation(), on_pruned)
                        .status());
  }
  return absl::OkStatus();
}

}  // namespace fabscope
