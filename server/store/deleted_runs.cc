#include "server/store/deleted_runs.h"

#include <google/protobuf/util/time_util.h>

#include "base/status.h"
#include "server/store/points.h"
#include "server/store/uploads.h"

namespace fabscope {
namespace {

constexpr int kRestorableDays = 7;

constexpr const char* kHasKey =
    "project_id = (SELECT id FROM projects WHERE name = $1) AND name = $2 AND $3::bigint IN (0, "
    "id)";

SqlValues ValuesOfKey(const DeletedRunKey& key) { return {key.project, key.run_id, key.id}; }

absl::Status NoSuchDeletedRun(const DeletedRunKey& key) {
  return Fail(v1::ERROR_REASON_NOT_FOUND,
              "project {0} has no deleted run '{1}'{2}; `fabscope runs --project {0} --deleted` "
              "lists them",
              key.project, key.run_id, key.id == 0 ? "" : fmt::format(" with the id {}", key.id));
}

absl::StatusOr<std::vector<std::string>> PurgeWhere(Database& database,
                                                    const std::string& condition,
                                                    const SqlValues& values) {
  ASSIGN_OR_RETURN(const SqlRows rows, database.Query(fmt::format(R"(
      WITH purged AS (DELETE FROM deleted_runs WHERE {} RETURNING project_id, name, upload_id, import_id),
      released_uploads AS (UPDATE uploads SET expire_time = now() WHERE id IN (SELECT upload_id FROM purged)),
      released_imports AS (UPDATE imports SET expire_time = now() WHERE id IN (SELECT import_id FROM purged))
      SELECT format('projects/%s/runs/%s', projects.name, purged.name)
      FROM purged JOIN projects ON projects.id = project_id)",
                                                                  condition),
                                                      values));
  std::vector<std::string> names;
  for (const SqlRow& row : rows) names.push_back(row.Text(0));
  return names;
}

}  // namespace

absl::Status MoveToDeletedRuns(Database& database, const StoredRun& run) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
  RETURN_IF_ERROR(LockRun(transaction, run).status());
  RETURN_IF_ERROR(transaction.Run(
      "INSERT INTO deleted_runs SELECT now(), * FROM runs WHERE id = $1", {run.id}));
  RETURN_IF_ERROR(transaction.Run(R"(
      INSERT INTO deleted_points
      SELECT run_id, metric, subject, value, source, quality, caveat
      FROM points JOIN series ON series.id = series_id WHERE run_id = $1)",
                                  {run.id}));
  RETURN_IF_ERROR(DeletePoints(transaction, run.id));
  RETURN_IF_ERROR(transaction.Run("DELETE FROM runs WHERE id = $1", {run.id}));
  RETURN_IF_ERROR(FreeRequestId(transaction, run.upload));
  return transaction.Commit();
}

absl::StatusOr<std::vector<v1::DeletedRun>> SelectDeletedRuns(
    Database& database, const std::string& project,
    std::optional<std::pair<int64_t, int64_t>> after, int32_t limit) {
  using google::protobuf::util::TimeUtil;
  ASSIGN_OR_RETURN(const int64_t project_id, FindProject(database, project));
  const auto [after_time, after_id] = after.value_or(std::pair(INT64_MAX, INT64_MAX));
  ASSIGN_OR_RETURN(const SqlRows rows,
                   database.Query(fmt::format(R"(
      SELECT {0}, {1} FROM deleted_runs r
      WHERE project_id = $1 AND ({1}, id) < ($2, $3) ORDER BY delete_time DESC, id DESC LIMIT $4)",
                                              RunColumns(), MicrosecondsOf("delete_time")),
                                  {project_id, after_time, after_id, limit}));
  std::vector<v1::DeletedRun> runs;
  for (const SqlRow& row : rows) {
    ASSIGN_OR_RETURN(StoredRun stored, RunOfRow(row));
    v1::DeletedRun& deleted = runs.emplace_back();
    deleted.set_id(stored.id);
    *deleted.mutable_run() = std::move(stored.run);
    *deleted.mutable_delete_time() =
        TimeUtil::MicrosecondsToTimestamp(row.Int(row.cells.size() - 1));
    *deleted.mutable_purge_time() =
        deleted.delete_time() + TimeUtil::HoursToDuration(int64_t{24} * kRestorableDays);
  }
  return runs;
}

absl::Status RestoreDeletedRun(Database& database, const DeletedRunKey& key,
                               const std::string& new_run_id) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
  RETURN_IF_ERROR(
      transaction.Run("SELECT FROM projects WHERE name = $1 FOR NO KEY UPDATE", {key.project}));
  ASSIGN_OR_RETURN(
      const SqlRows found,
      transaction.Query(
          fmt::format(
              "SELECT id FROM deleted_runs WHERE {} ORDER BY delete_time DESC LIMIT 1 FOR UPDATE",
              kHasKey),
          ValuesOfKey(key)));
  if (found.empty()) return NoSuchDeletedRun(key);
  const int64_t run = found[0].Int(0);

  // Through JSON, which matches the columns by name and passes over delete_time.
  ASSIGN_OR_RETURN(const SqlRows restored, transaction.Query(R"(
      INSERT INTO runs OVERRIDING SYSTEM VALUE
      SELECT r.* FROM deleted_runs d,
        jsonb_populate_record(NULL::runs, to_jsonb(d) || jsonb_build_object('name', $2::text)) r
      WHERE d.id = $1
      ON CONFLICT (project_id, name) DO NOTHING RETURNING id)",
                                                             {run, new_run_id}));
  if (restored.empty()) {
    return Fail(v1::ERROR_REASON_NAME_TAKEN,
                "project {} has another run '{}'; restore this one under a new --name, or delete "
                "that run",
                key.project, new_run_id);
  }
  ASSIGN_OR_RETURN(const SqlRows points,
                   transaction.Query("SELECT metric, subject, value, source, quality, caveat FROM "
                                     "deleted_points WHERE run_id = $1",
                                     {run}));
  RETURN_IF_ERROR(InsertPoints(transaction, run, MetricsOfRows(points)));
  RETURN_IF_ERROR(transaction.Run("DELETE FROM deleted_runs WHERE id = $1", {run}));
  return transaction.Commit();
}

absl::StatusOr<int32_t> PurgeDeletedRuns(Database& database, const DeletedRunKey& key) {
  ASSIGN_OR_RETURN(const std::vector<std::string> purged,
                   PurgeWhere(database, kHasKey, ValuesOfKey(key)));
  if (purged.empty()) return NoSuchDeletedRun(key);
  return static_cast<int32_t>(purged.size());
}

absl::StatusOr<std::vector<std::string>> PurgeOverdueRuns(Database& database) {
  return PurgeWhere(database, "delete_time < now() - make_interval(hours => 24 * $1)",
                    {kRestorableDays});
}

}  // namespace fabscope
