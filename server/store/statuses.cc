#include "server/store/statuses.h"

#include "base/status.h"

namespace fabscope {

absl::StatusOr<std::vector<CachedStatus>> SelectStatuses(Database& database, int64_t project,
                                                         const std::string& test,
                                                         const std::string& maker) {
  ASSIGN_OR_RETURN(SqlRows rows, database.Query(R"(
      SELECT test, version, status_version = version AND status_maker = $3, status FROM tests
      WHERE project_id = $1 AND $2 IN ('', test))",
                                                {project, test, maker}));
  std::vector<CachedStatus> statuses;
  for (SqlRow& row : rows) {
    statuses.push_back({.test = row.Text(0), .version = row.Int(1)});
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
      {project, cached.test, cached.version, maker, SqlValue::Bytea(cached.status.value_or(""))});
}

absl::StatusOr<int64_t> CountTests(Database& database, int64_t project) {
  ASSIGN_OR_RETURN(const SqlRows rows,
                   database.Query("SELECT count(*) FROM tests WHERE project_id = $1", {project}));
  return rows[0].Int(0);
}

}  // namespace fabscope
