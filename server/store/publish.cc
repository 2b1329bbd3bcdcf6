#include "server/store/publish.h"

#include <google/protobuf/struct.pb.h>

#include "base/enum_words.h"
#include "base/json.h"
#include "base/status.h"
#include "server/model/revisions.h"
#include "server/store/points.h"
#include "server/store/refreshes.h"

namespace fabscope {
namespace {

// Takes a row of `uploads` or `imports` out of the sweeper's reach.
absl::Status Keep(Transaction& transaction, std::string_view table, int64_t id) {
  ASSIGN_OR_RETURN(
      const SqlRows kept,
      transaction.Query(
          fmt::format("UPDATE {} SET expire_time = NULL WHERE id = $1 RETURNING id", table), {id}));
  if (!kept.empty()) return absl::OkStatus();
  return Fail(v1::ERROR_REASON_CONFLICT, "the upload expired before it was finished; upload again");
}

std::string JsonOfLabels(const v1::RunSpec& spec) {
  google::protobuf::Struct labels;
  for (const auto& [key, value] : spec.labels())
    (*labels.mutable_fields())[key].set_string_value(value);
  return ToJson(labels, JsonLayout::kCompact);
}

SqlValues ValuesOfImport(const v1::Run& run) {
  return {run.import_id(),
          WordOf(run.status()),
          run.platform(),
          WordOf(run.target()),
          run.span_count(),
          run.warning_count(),
          RevisionsText(run.revisions())};
}

}  // namespace

absl::StatusOr<bool> PublishRun(Database& database, const NewRun& run,
                                const ImportOutcome& outcome) {
  const v1::RunSpec& spec = run.spec;
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
  RETURN_IF_ERROR(transaction.Run("INSERT INTO projects (name) VALUES ($1) ON CONFLICT DO NOTHING",
                                  {run.project}));
  ASSIGN_OR_RETURN(const SqlRows locked,
                   transaction.Query("SELECT id FROM projects WHERE name = $1 FOR NO KEY UPDATE",
                                     {run.project}));
  const int64_t project = locked[0].Int(0);
  ASSIGN_OR_RETURN(
      const SqlRows taken,
      transaction.Query(
          "SELECT fingerprint, pruned::int FROM runs WHERE project_id = $1 AND name = $2",
          {project, spec.run_id()}));
  if (!taken.empty()) {
    const bool is_same = taken[0].Text(0) == run.fingerprint;
    if (is_same && taken[0].Int(1) == 0) return false;
    // "Already stored" could make someone delete the only copy of the files.
    if (is_same)
      return Fail(v1::ERROR_REASON_NAME_TAKEN,
                  "project {} has this run as '{}', but pruned; to keep the files, choose another "
                  "name, or delete that run",
                  run.project, spec.run_id());
    return Fail(
        v1::ERROR_REASON_NAME_TAKEN,
        "project {} already has a run '{}' with other files or details; choose another name, or "
        "delete that run",
        run.project, spec.run_id());
  }

  RETURN_IF_ERROR(Keep(transaction, "uploads", run.upload));
  RETURN_IF_ERROR(Keep(transaction, "imports", outcome.run.import_id()));
  SqlValues values = ValuesOfImport(outcome.run);
  values.insert(values.end(),
                {project, spec.run_id(), run.fingerprint, run.upload, spec.test(), spec.commit(),
                 spec.branch(), JsonOfLabels(spec),
                 spec.has_order() ? std::to_string(spec.order()) : "", spec.job_url()});
  ASSIGN_OR_RETURN(const SqlRows inserted, transaction.Query(R"(
      INSERT INTO runs (import_id, status, platform, target, span_count, warning_count, revisions, project_id,
                        name, fingerprint, upload_id, test, commit, branch, labels, run_order, job_url)
      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15,
              coalesce(nullif($16, '')::bigint, (SELECT max(run_order) + 1 FROM runs WHERE project_id = $8), 1),
              $17)
      RETURNING id)",
                                                             values));
  RETURN_IF_ERROR(InsertPoints(transaction, inserted[0].Int(0), outcome.metrics));
  RETURN_IF_ERROR(transaction.Commit());
  return true;
}

absl::Status ReplaceImport(Database& database, const StoredRun& run, const ImportOutcome& outcome,
                           Replaces replaces) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
  ASSIGN_OR_RETURN(const LockedRun replaced, LockRun(transaction, run));
  if (replaced.pruned)
    return Fail(v1::ERROR_REASON_NO_DATA, "{} has just been pruned", run.run.name());
  if (replaces == Replaces::kOnlyTheImportSeen && replaced.import != run.run.import_id())
    return Fail(v1::ERROR_REASON_CONFLICT, "{} has just been read again", run.run.name());
  RETURN_IF_ERROR(Keep(transaction, "imports", outcome.run.import_id()));
  // Questions that are reading the old import get time to finish.
  RETURN_IF_ERROR(
      transaction.Run("UPDATE imports SET expire_time = now() + interval '1 hour' WHERE id = $1",
                      {replaced.import}));
  SqlValues values = ValuesOfImport(outcome.run);
  values.emplace_back(run.id);
  RETURN_IF_ERROR(transaction.Run(R"(
      UPDATE runs SET (import_id, status, platform, target, span_count, warning_count, revisions)
        = ($1, $2, $3, $4, $5, $6, $7)
      WHERE id = $8)",
                                  values));
  RETURN_IF_ERROR(transaction.Run(kDropRefresh, {run.id}));
  RETURN_IF_ERROR(DeletePoints(transaction, run.id));
  RETURN_IF_ERROR(InsertPoints(transaction, run.id, outcome.metrics));
  return transaction.Commit();
}

}  // namespace fabscope
