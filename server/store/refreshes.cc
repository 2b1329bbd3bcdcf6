#include "server/store/refreshes.h"

#include "base/status.h"

namespace fabscope {
namespace {

// `condition` may use the values from $2 on.
absl::Status QueueRunsWhere(Database& database, std::string_view condition,
                            const SqlValues& values) {
  // The order keeps two servers that do this at once from a deadlock.
  return database.Run(fmt::format(R"(
      INSERT INTO refreshes (run_id, goal)
      SELECT id, $1 FROM runs WHERE NOT pruned AND {}
        AND NOT EXISTS (SELECT FROM refreshes WHERE run_id = runs.id AND goal >= $1)
      ORDER BY id FOR KEY SHARE
      ON CONFLICT (run_id) DO UPDATE SET goal = $1, tries = 0, failure = '' WHERE refreshes.goal < $1)",
                                  condition),
                      values);
}

}  // namespace

absl::StatusOr<std::vector<RunsOfRevisions>> CountRunsByRevisions(Database& database,
                                                                  int64_t project) {
  ASSIGN_OR_RETURN(const SqlRows rows, database.Query(R"(
      SELECT revisions, pruned::int, (coalesce(failure, '') != '')::int, count(*)
      FROM runs LEFT JOIN refreshes ON run_id = id
      WHERE $1::bigint IN (0, project_id) GROUP BY 1, 2, 3)",
                                                      {project}));
  std::vector<RunsOfRevisions> groups;
  for (const SqlRow& row : rows) {
    groups.push_back({.revisions = row.Text(0),
                      .pruned = row.Int(1) != 0,
                      .failed = row.Int(2) != 0,
                      .count = row.Int(3)});
  }
  return groups;
}

absl::Status QueueRunsOfRevisions(Database& database, const std::string& revisions, int32_t goal) {
  return QueueRunsWhere(database, "revisions = $2", {goal, revisions});
}

absl::StatusOr<int64_t> QueueRunsFirst(Database& database, const std::vector<int64_t>& runs,
                                       int32_t goal) {
  RETURN_IF_ERROR(
      QueueRunsWhere(database, "id = ANY ($2::bigint[])", {goal, SqlValue::Array(runs)}));
  ASSIGN_OR_RETURN(const SqlRows waiting, database.Query(R"(
      UPDATE refreshes SET urgent = true
      WHERE run_id IN (SELECT run_id FROM refreshes WHERE run_id = ANY ($1::bigint[]) AND failure = ''
                         AND goal <= $2 ORDER BY run_id FOR UPDATE)
      RETURNING run_id)",
                                                         {SqlValue::Array(runs), goal}));
  return std::ssize(waiting);
}

absl::StatusOr<std::optional<RefreshClaim>> ClaimRefresh(Database& database, int32_t goal) {
  ASSIGN_OR_RETURN(const SqlRows rows, database.Query(R"(
      UPDATE refreshes SET claim_end_time = now() + make_interval(secs => $2), tries = tries + 1
      WHERE run_id = (SELECT run_id FROM refreshes WHERE failure = '' AND goal <= $1 AND claim_end_time < now()
                      ORDER BY urgent DESC, run_id DESC LIMIT 1 FOR UPDATE SKIP LOCKED)
      RETURNING run_id, tries)",
                                                      {goal, kClaimTime.count()}));
  if (rows.empty()) return std::nullopt;
  return RefreshClaim{.run = rows[0].Int(0), .tries = rows[0].Int(1)};
}

absl::Status RenewClaim(Database& database, int64_t run) {
  return database.Run(
      "UPDATE refreshes SET claim_end_time = now() + make_interval(secs => $2) WHERE run_id = $1",
      {run, kClaimTime.count()});
}

absl::Status ReleaseClaim(Database& database, int64_t run) {
  return database.Run(
      "UPDATE refreshes SET claim_end_time = '-infinity', tries = tries - 1 WHERE run_id = $1",
      {run});
}

absl::Status MarkRefreshFailed(Database& database, int64_t run, const std::string& message) {
  return database.Run("UPDATE refreshes SET failure = $2 WHERE run_id = $1", {run, message});
}

absl::Status RetryFailedRefreshes(Database& database, int64_t max_tries) {
  return database.Run(R"(
      UPDATE refreshes SET failure = '', tries = 0, claim_end_time = '-infinity'
      WHERE run_id IN (SELECT run_id FROM refreshes WHERE failure != '' AND tries <= $1
                       ORDER BY run_id FOR UPDATE))",
                      {max_tries});
}

absl::StatusOr<RefreshCounts> CountRefreshes(Database& database) {
  ASSIGN_OR_RETURN(const SqlRows rows,
                   database.Query("SELECT count(*), count(nullif(failure, '')) FROM refreshes"));
  return RefreshCounts{.waiting = rows[0].Int(0) - rows[0].Int(1), .failed = rows[0].Int(1)};
}

absl::StatusOr<std::vector<v1::RefreshFailure>> SelectRefreshFailures(Database& database,
                                                                      int64_t project,
                                                                      int32_t limit) {
  ASSIGN_OR_RETURN(const SqlRows rows, database.Query(R"(
      SELECT format('projects/%s/runs/%s', projects.name, runs.name), failure
      FROM refreshes JOIN runs ON runs.id = run_id JOIN projects ON projects.id = project_id
      WHERE failure != '' AND $1::bigint IN (0, project_id) ORDER BY run_id DESC LIMIT $2)",
                                                      {project, limit}));
  std::vector<v1::RefreshFailure> failures;
  for (const SqlRow& row : rows) {
    v1::RefreshFailure& failure = failures.emplace_back();
    failure.set_run(row.Text(0));
    failure.set_message(row.Text(1));
  }
  return failures;
}

}  // namespace fabscope
