#include "server/store/corrections.h"

#include "base/enum_words.h"
#include "base/status.h"
#include "base/text.h"
#include "server/catalog/kernel_names.h"
#include "server/store/points.h"
#include "server/store/projects.h"

namespace fabscope {
namespace {

absl::Status MoveRunToTest(Transaction& transaction, int64_t run, const std::string& test) {
  ASSIGN_OR_RETURN(const SqlRows points, transaction.Query(R"(
      SELECT metric, subject, value, source, quality, caveat
      FROM points JOIN series ON series.id = series_id WHERE run_id = $1)",
                                                           {run}));
  RETURN_IF_ERROR(DeletePoints(transaction, run));
  RETURN_IF_ERROR(
      transaction.Run("UPDATE runs SET test = $2, corrected = true WHERE id = $1", {run, test}));
  RETURN_IF_ERROR(JudgeStaleness(transaction, run));
  return InsertPoints(transaction, run, MetricsOfRows(points));
}

class Renamer {
 public:
  Renamer(Transaction& transaction, int64_t project, const v1::RenameInHistoryRequest& rename)
      : transaction_(transaction), project_(project), rename_(rename) {}

  absl::StatusOr<int64_t> Rename() {
    RETURN_IF_ERROR(ListSeriesToMove());
    int64_t count = 0;
    if (rename_.kind() == v1::RENAME_KIND_KERNEL) {
      ASSIGN_OR_RETURN(
          count,
          Mark("runs",
               fmt::format("id IN (SELECT run_id FROM points WHERE series_id = ANY ('{{{}}}'))",
                           fmt::join(moved_ids_, ","))));
      RETURN_IF_ERROR(RenameInDeletedPoints());
    } else {
      const std::string has_old_name = WordOf(rename_.kind()) + " = $3";
      ASSIGN_OR_RETURN(count, Mark("runs", has_old_name));
      RETURN_IF_ERROR(Mark("deleted_runs", has_old_name).status());
    }
    if (rename_.kind() == v1::RENAME_KIND_TEST) RETURN_IF_ERROR(CarryWatches());
    RETURN_IF_ERROR(MoveSeries());
    return count;
  }

 private:
  std::string NewSubject(const SqlRow& row, size_t metric_column) const {
    const std::string& subject = row.Text(metric_column + 1);
    if (rename_.kind() != v1::RENAME_KIND_KERNEL) return subject;
    return catalog::SubjectAfterRename(row.Text(metric_column), subject, rename_.old_name(),
                                       rename_.new_name());
  }

  std::string NewName(v1::RenameKind kind, const std::string& name) const {
    return kind == rename_.kind() && name == rename_.old_name() ? rename_.new_name() : name;
  }

  absl::Status ListSeriesToMove() {
    ASSIGN_OR_RETURN(const SqlRows rows,
                     transaction_.Query(R"(
        SELECT id, test, platform, metric, subject FROM series
        WHERE project_id = $1 AND $2 IN ('', test) AND ($3 IN (test, platform) OR starts_with(subject, $3)))",
                                        {project_, rename_.test(), rename_.old_name()}));
    std::array<std::vector<std::string>, 3> columns;
    for (const SqlRow& row : rows) {
      const std::array renamed = {NewName(v1::RENAME_KIND_TEST, row.Text(1)),
                                  NewName(v1::RENAME_KIND_PLATFORM, row.Text(2)),
                                  NewSubject(row, 3)};
      if (renamed == std::array{row.Text(1), row.Text(2), row.Text(4)}) continue;
      moved_ids_.push_back(row.Int(0));
      for (size_t i = 0; i < columns.size(); ++i) columns[i].push_back(renamed[i]);
    }
    moves_ = {SqlValue::Array(moved_ids_), SqlValue::Array(columns[0]), SqlValue::Array(columns[1]),
              SqlValue::Array(columns[2])};
    return absl::OkStatus();
  }

  // `statement` sees the table `moves`, with each series that changes as it will be.
  absl::StatusOr<SqlRows> WithMoves(std::string_view statement) {
    return transaction_.Query(fmt::format(R"(
        WITH moves AS MATERIALIZED (
          SELECT *, {} AS digest FROM (
            SELECT old_id, project_id, m.test, m.platform, target, metric, m.subject, source
            FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[]) m (old_id, test, platform, subject)
              JOIN series ON id = old_id) renamed) {})",
                                          kSeriesDigest, statement),
                              moves_);
  }

  absl::Status MoveSeries() {
    RETURN_IF_ERROR(WithMoves(R"(
        INSERT INTO series (project_id, test, platform, target, metric, subject, source, digest)
        SELECT project_id, test, platform, target, metric, subject, source, digest FROM moves
        ON CONFLICT DO NOTHING)")
                        .status());
    ASSIGN_OR_RETURN(const SqlRows both, WithMoves(R"(
        SELECT name FROM moves JOIN series s USING (project_id, digest)
          JOIN points old ON old.series_id = old_id
          JOIN points new ON new.series_id = s.id AND new.run_id = old.run_id
          JOIN runs ON runs.id = old.run_id LIMIT 1)"));
    if (!both.empty()) {
      return Fail(v1::ERROR_REASON_BAD_REQUEST,
                  "the run {} has figures of both '{}' and '{}', so they are not one kernel; "
                  "narrow it with --test",
                  both[0].Text(0), Excerpt(rename_.old_name()), Excerpt(rename_.new_name()));
    }
    RETURN_IF_ERROR(WithMoves(R"(
        UPDATE points SET series_id = s.id FROM moves JOIN series s USING (project_id, digest)
        WHERE series_id = old_id)")
                        .status());
    return WithMoves(R"(
        DELETE FROM series WHERE id IN (SELECT old_id FROM moves)
          AND NOT EXISTS (SELECT FROM points WHERE series_id = series.id))")
        .status();
  }

  // In `condition`, $3 is the old name.
  absl::StatusOr<int64_t> Mark(std::string_view table, const std::string& condition) {
    const std::string kind = WordOf(rename_.kind());
    std::string changes = "corrected = true";
    if (rename_.kind() != v1::RENAME_KIND_KERNEL) changes += fmt::format(", {} = $4", kind);
    if (rename_.kind() != v1::RENAME_KIND_TEST)
      changes += fmt::format(
          ", renames = renames || jsonb_build_array(jsonb_build_array('{}', $3::text, $4::text))",
          kind);
    ASSIGN_OR_RETURN(
        const SqlRows rows,
        transaction_.Query(fmt::format(R"(
        WITH marked AS (UPDATE {} SET {} WHERE project_id = $1 AND $2 IN ('', test) AND {} RETURNING 1)
        SELECT count(*) FROM marked)",
                                       table, changes, condition),
                           {project_, rename_.test(), rename_.old_name(), rename_.new_name()}));
    return rows[0].Int(0);
  }

  absl::Status RenameInDeletedPoints() {
    ASSIGN_OR_RETURN(const SqlRows rows,
                     transaction_.Query(R"(
        SELECT run_id, metric, subject FROM deleted_points JOIN deleted_runs ON id = run_id
        WHERE project_id = $1 AND $2 IN ('', test) AND starts_with(subject, $3))",
                                        {project_, rename_.test(), rename_.old_name()}));
    std::vector<int64_t> runs;
    for (const SqlRow& row : rows) {
      if (NewSubject(row, 1) == row.Text(2)) continue;
      ASSIGN_OR_RETURN(
          const SqlRows changed,
          transaction_.Query(R"(
          UPDATE deleted_points SET subject = $4 WHERE (run_id, metric, subject) = ($1, $2, $3)
            AND NOT EXISTS (SELECT FROM deleted_points WHERE (run_id, metric, subject) = ($1, $2, $4))
          RETURNING 1)",
                             {row.Int(0), row.Text(1), row.Text(2), NewSubject(row, 1)}));
      if (!changed.empty()) runs.push_back(row.Int(0));
    }
    if (runs.empty()) return absl::OkStatus();
    return Mark("deleted_runs", fmt::format("id IN ({})", fmt::join(runs, ","))).status();
  }

  // What the renamed runs show was told under their old name.
  absl::Status CarryWatches() {
    return transaction_.Run(R"(
        INSERT INTO watches (webhook_id, test, state)
        SELECT webhook_id, $3, state FROM watches JOIN webhooks ON id = webhook_id WHERE project_id = $1 AND test = $2
        ON CONFLICT (webhook_id, test) DO UPDATE SET state = watches.state || excluded.state, turn = watches.turn + 1)",
                            {project_, rename_.old_name(), rename_.new_name()});
  }

  Transaction& transaction_;
  int64_t project_;
  const v1::RenameInHistoryRequest& rename_;
  // Of the series that change: their ids, and the values for WithMoves.
  std::vector<int64_t> moved_ids_;
  SqlValues moves_;
};

}  // namespace

// A changed checkout may well be committed after its run, and a hash may be written in short.
absl::Status JudgeStaleness(Transaction& transaction, int64_t run) {
  return transaction.Run(R"(
      UPDATE runs SET copy_of = original FROM (
        SELECT coalesce((
          SELECT name FROM runs o
          WHERE (o.project_id, o.measurement_id, o.test) = (r.project_id, r.measurement_id, r.test)
            AND r.measurement_id != '' AND r.commit != '' AND o.id < r.id AND o.copy_of = '' AND NOT o.excluded
            AND o.commit NOT IN ('', r.commit) AND o.commit NOT LIKE '%-dirty'
            AND (o.commit_id = '' OR o.commit_id != r.commit_id)
            AND NOT (length(o.commit) >= 7 AND starts_with(r.commit_id, o.commit))
            AND NOT (length(r.commit) >= 7 AND starts_with(o.commit_id, r.commit))
          ORDER BY o.id + 0 LIMIT 1), '') AS original
        FROM runs r WHERE id = $1) judged
      WHERE id = $1 AND copy_of != original)",
                         {run});
}

absl::Status CorrectRun(Transaction& transaction, int64_t run,
                        const v1::UpdateRunRequest& request) {
  if (request.has_test()) RETURN_IF_ERROR(MoveRunToTest(transaction, run, request.test()));
  if (request.has_branch()) {
    RETURN_IF_ERROR(transaction.Run("UPDATE runs SET branch = $2, corrected = true WHERE id = $1",
                                    {run, request.branch()}));
  }
  if (request.labels().empty() && request.removed_labels().empty()) return absl::OkStatus();
  const std::vector<std::string> removed(request.removed_labels().begin(),
                                         request.removed_labels().end());
  return transaction.Run(
      "UPDATE runs SET labels = (labels - $2::text[]) || $3::jsonb, corrected = true WHERE id = $1",
      {run, SqlValue::Array(removed), JsonOfLabels(request.labels())});
}

absl::StatusOr<int64_t> RenameInRuns(Database& database, const std::string& project,
                                     const v1::RenameInHistoryRequest& rename) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
  ASSIGN_OR_RETURN(const int64_t id, LockProject(transaction, project));
  ASSIGN_OR_RETURN(const int64_t count, Renamer(transaction, id, rename).Rename());
  if (count == 0) {
    return Fail(v1::ERROR_REASON_NOT_FOUND,
                "no run has the {} '{}'; `fabscope series` lists what there is",
                WordOf(rename.kind()), Excerpt(rename.old_name()));
  }
  RETURN_IF_ERROR(transaction.Commit());
  return count;
}

absl::Status RepeatRenames(Transaction& transaction, int64_t run, std::string& platform,
                           std::vector<v1::Metric>& metrics) {
  ASSIGN_OR_RETURN(const SqlRows renames, transaction.Query(R"(
      SELECT rename ->> 0, rename ->> 1, rename ->> 2
      FROM runs, jsonb_array_elements(renames) WITH ORDINALITY AS r (rename, place)
      WHERE id = $1 ORDER BY place)",
                                                            {run}));
  for (const SqlRow& rename : renames) {
    if (EnumOfWord<v1::RenameKind>(rename.Text(0)) == v1::RENAME_KIND_PLATFORM) {
      if (platform == rename.Text(1)) platform = rename.Text(2);
      continue;
    }
    for (v1::Metric& metric : metrics)
      metric.set_subject(catalog::SubjectAfterRename(metric.name(), metric.subject(),
                                                     rename.Text(1), rename.Text(2)));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<CorrectedRun>> SelectRunsCorrectedTo(Database& database,
                                                                const std::string& project,
                                                                const v1::RunSpec& spec,
                                                                const std::string& measurement_id) {
  ASSIGN_OR_RETURN(const SqlRows rows,
                   database.Query(R"(
      SELECT name, fingerprint, upload_id FROM runs
      WHERE corrected AND NOT pruned AND project_id = (SELECT id FROM projects WHERE name = $1)
        AND (test, commit, branch, labels, measurement_id) = ($2, $3, $4, $5::jsonb, $6) AND $7 IN ('', platform)
      ORDER BY id DESC LIMIT 100)",
                                  {project, spec.test(), spec.commit(), spec.branch(),
                                   JsonOfLabels(spec.labels()), measurement_id, spec.platform()}));
  std::vector<CorrectedRun> runs;
  for (const SqlRow& row : rows) runs.push_back({row.Text(0), row.Text(1), row.Int(2)});
  return runs;
}

}  // namespace fabscope
