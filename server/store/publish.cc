#include "server/store/publish.h"

#include <fmt/format.h>

#include "base/commit_ids.h"
#include "base/enum_words.h"
#include "base/status.h"
#include "server/model/revisions.h"
#include "server/store/corrections.h"
#include "server/store/points.h"
#include "server/store/projects.h"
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

SqlValues ValuesOfImport(const ImportOutcome& outcome) {
  const v1::Run& run = outcome.run;
  return {run.import_id(),
          WordOf(run.status()),
          run.platform(),
          WordOf(run.target()),
          run.span_count(),
          run.warning_count(),
          RevisionsText(run.revisions()),
          run.binary_id(),
          outcome.measurement_id};
}

std::string CommitIdOf(const v1::RunSpec& spec) {
  return spec.has_git() ? spec.git().id() : HashOfCommit(spec.commit());
}

SqlValues ValuesOfCommit(const v1::RunSpec& spec) {
  const v1::Commit& git = spec.git();
  return {CommitIdOf(spec), fmt::format("{}", fmt::join(git.parents(), " ")),
          git.has_time() ? std::to_string(git.time().seconds()) : "", git.subject(),
          fmt::format("{}", fmt::join(git.work_ids(), " "))};
}

}  // namespace

absl::StatusOr<bool> PublishRun(Database& database, const NewRun& run,
                                const ImportOutcome& outcome) {
  const v1::RunSpec& spec = run.spec;
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
  RETURN_IF_ERROR(transaction.Run("INSERT INTO projects (name) VALUES ($1) ON CONFLICT DO NOTHING",
                                  {run.project}));
  ASSIGN_OR_RETURN(const int64_t project, LockProject(transaction, run.project));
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

  ASSIGN_OR_RETURN(const SqlRows own,
                   transaction.Query("SELECT FROM uploads WHERE id = $1 AND project = $2",
                                     {run.upload, run.project}));
  if (own.empty())
    return Fail(v1::ERROR_REASON_CONFLICT,
                "the upload has expired, or its project was renamed; upload again");
  RETURN_IF_ERROR(Keep(transaction, "uploads", run.upload));
  RETURN_IF_ERROR(Keep(transaction, "imports", outcome.run.import_id()));
  SqlValues values = ValuesOfImport(outcome);
  values.insert(values.end(),
                {project, spec.run_id(), run.fingerprint, run.upload, spec.test(), spec.commit(),
                 spec.branch(), JsonOfLabels(spec.labels()),
                 spec.has_order() ? std::to_string(spec.order()) : "", spec.job_url()});
  std::ranges::move(ValuesOfCommit(spec), std::back_inserter(values));
  ASSIGN_OR_RETURN(const SqlRows inserted, transaction.Query(R"(
      INSERT INTO runs (import_id, status, platform, target, span_count, warning_count, revisions, binary_id,
                        measurement_id, project_id, name, fingerprint, upload_id, test, commit, branch, labels,
                        run_order, job_url, commit_id, commit_parents, commit_time, commit_subject,
                        work_ids)
      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17,
              coalesce(nullif($18, '')::bigint, (SELECT max(run_order) + 1 FROM runs WHERE project_id = $10), 1),
              $19, $20, $21, to_timestamp(nullif($22, '')::bigint), $23, $24)
      RETURNING id)",
                                                             values));
  if (!outcome.measurement_id.empty())
    RETURN_IF_ERROR(JudgeStaleness(transaction, inserted[0].Int(0)));
  RETURN_IF_ERROR(InsertPoints(transaction, inserted[0].Int(0), outcome.metrics));
  RETURN_IF_ERROR(transaction.Commit());
  return true;
}

absl::Status ReplaceImport(Database& database, const StoredRun& run, ImportOutcome outcome,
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
  RETURN_IF_ERROR(
      RepeatRenames(transaction, run.id, *outcome.run.mutable_platform(), outcome.metrics));
  SqlValues values = ValuesOfImport(outcome);
  values.emplace_back(run.id);
  RETURN_IF_ERROR(transaction.Run(R"(
      UPDATE runs SET (import_id, status, platform, target, span_count, warning_count, revisions, binary_id,
                       measurement_id)
        = ($1, $2, $3, $4, $5, $6, $7, $8, $9)
      WHERE id = $10)",
                                  values));
  RETURN_IF_ERROR(transaction.Run(kDropRefresh, {run.id}));
  RETURN_IF_ERROR(DeletePoints(transaction, run.id));
  RETURN_IF_ERROR(InsertPoints(transaction, run.id, outcome.metrics));
  return transaction.Commit();
}

}  // namespace fabscope
