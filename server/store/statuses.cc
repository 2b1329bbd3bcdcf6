#include "server/store/statuses.h"

#include "base/status.h"

namespace fabscope {

absl::StatusOr<std::vector<CachedStatus>> SelectStatuses(Database& database, int64_t project,
                                                         const std::string& test,
                                                         const std::string& maker) {
  ASSIGN_OR_RETURN(SqlRows rows, database.Query(R"(
      SELECT test, version, status_version = version AND status_maker IN ($3, $3 || ' ' || newest), status, newest
      FROM tests, (SELECT max(version) AS newest FROM tests WHERE project_id = $1) whole
      WHERE project_id = $1 AND $2 IN ('', test))",
                                                {project, test, maker}));
  std::vector<CachedStatus> statuses;
  for (SqlRow& row : rows) {
    statuses.push_back({.test = row.Text(0), .version = row.Int(1), .project_version = row.Int(4)});
    if (row.Text(2) == "t") statuses.back().status = std::move(row.cells[3]);
  }
  return statuses;
}

absl::Status CacheStatus(Database& database, int64_t project, const CachedStatus& cached,
                         const std::string& maker) {
  // A reader neither waits for an upload nor needs its cache to outlive a crash.
  return database.Run(
      R"(
      UPDATE tests SET status = $5, status_version = version, status_maker = $4
      WHERE ctid = (SELECT ctid FROM tests WHERE project_id = $1 AND test = $2 AND version = $3
                    FOR NO KEY UPDATE SKIP LOCKED)
        AND set_config('synchronous_commit', 'off', true) = 'off')",
      {project, cached.test, cached.version,
       cached.depends_on_others ? fmt::format("{} {}", maker, cached.project_version) : maker,
       SqlValue::Bytea(cached.status.value_or(""))});
}

absl::StatusOr<int64_t> CountCohortsOfCommit(Database& database, int64_t project,
                                             const std::string& commit,
                                             const std::vector<std::string>& labels) {
  ASSIGN_OR_RETURN(const SqlRows rows, database.Query(R"(
      SELECT count(DISTINCT (test, platform, target, ARRAY(SELECT coalesce(labels ->> key, '') FROM unnest($3::text[]) key)))
      FROM runs WHERE project_id = $1 AND commit = $2 AND NOT excluded)",
                                                      {project, commit, SqlValue::Array(labels)}));
  return rows[0].Int(0);
}

absl::StatusOr<std::vector<std::string>> SelectCommitsWithout(Database& database, int64_t project,
                                                              const std::string& test,
                                                              const std::string& branch,
                                                              int64_t after_order) {
  ASSIGN_OR_RETURN(const SqlRows rows, database.Query(R"(
      SELECT commit FROM (
        SELECT commit, run_order FROM runs
        WHERE project_id = $1 AND run_order > $4 AND branch IN ($3, '') AND commit != '' AND commit NOT LIKE '%-dirty'
          AND NOT excluded AND coalesce(commit_time >= (SELECT max(commit_time) FROM runs WHERE project_id = $1 AND run_order = $4), true)
        ORDER BY run_order LIMIT 5000) later
      GROUP BY commit
      HAVING NOT EXISTS (SELECT FROM runs WHERE project_id = $1 AND commit = later.commit AND (test = $2 OR run_order <= $4))
      ORDER BY min(run_order) LIMIT 2)",
                                                      {project, test, branch, after_order}));
  std::vector<std::string> commits;
  for (const SqlRow& row : rows) commits.push_back(row.Text(0));
  return commits;
}

}  // namespace fabscope
