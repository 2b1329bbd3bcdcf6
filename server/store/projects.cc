#include "server/store/projects.h"

#include "base/status.h"
#include "base/text.h"

namespace fabscope {
namespace {

// Uploads and commits name their project, since it may not exist yet. No client can give a request
// id with a colon.
absl::Status ForgetUploadsAndCommits(Transaction& transaction, const std::string& project) {
  RETURN_IF_ERROR(transaction.Run(
      "UPDATE uploads SET request_id = ':' || id, expire_time = now() WHERE project = $1",
      {project}));
  return transaction.Run("DELETE FROM commits WHERE project = $1", {project});
}

}  // namespace

absl::StatusOr<int64_t> LockProject(Transaction& transaction, const std::string& project) {
  ASSIGN_OR_RETURN(
      const SqlRows rows,
      transaction.Query("SELECT id FROM projects WHERE name = $1 FOR NO KEY UPDATE", {project}));
  if (!rows.empty()) return rows[0].Int(0);
  return Fail(v1::ERROR_REASON_NOT_FOUND,
              "there is no project '{}'; `fabscope projects` lists them", project);
}

absl::Status ChangeProjectName(Database& database, const std::string& project,
                               const std::string& new_name) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
  RETURN_IF_ERROR(LockProject(transaction, project).status());
  ASSIGN_OR_RETURN(const SqlRows renamed,
                   transaction.Query("UPDATE projects SET name = $2 WHERE name = $1 AND NOT EXISTS "
                                     "(SELECT FROM projects WHERE name = $2) RETURNING 1",
                                     {project, new_name}));
  if (renamed.empty())
    return Fail(v1::ERROR_REASON_NAME_TAKEN, "there is a project '{}' already; choose another name",
                new_name);
  RETURN_IF_ERROR(ForgetUploadsAndCommits(transaction, new_name));
  for (const char* statement :
       {"UPDATE uploads SET project = $2 WHERE project = $1",
        "UPDATE commits SET project = $2 WHERE project = $1",
        "UPDATE tokens SET project = 'projects/' || $2 WHERE project = 'projects/' || $1"})
    RETURN_IF_ERROR(transaction.Run(statement, {project, new_name}));
  // A status names its runs.
  RETURN_IF_ERROR(
      transaction.Run("UPDATE tests SET version = DEFAULT WHERE project_id = (SELECT id FROM "
                      "projects WHERE name = $1)",
                      {new_name}));
  return transaction.Commit();
}

absl::Status RemoveProject(Database& database, const std::string& project, bool purge) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
  ASSIGN_OR_RETURN(const int64_t id, LockProject(transaction, project));
  ASSIGN_OR_RETURN(const SqlRows released, transaction.Query(R"(
      WITH released AS (
        UPDATE imports SET expire_time = now()
        WHERE id IN (SELECT import_id FROM runs WHERE project_id = $1
                     UNION ALL SELECT import_id FROM deleted_runs WHERE project_id = $1) RETURNING 1)
      SELECT count(*) FROM released)",
                                                             {id}));
  if (const int64_t runs = released[0].Int(0); runs > 0 && !purge) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "project {} holds {}, and nothing can bring back a deleted project; give --purge "
                "if that is meant",
                project, Counted(runs, "run"));
  }
  for (const char* statement :
       {"DELETE FROM points WHERE run_id IN (SELECT id FROM runs WHERE project_id = $1)",
        "DELETE FROM series WHERE project_id = $1", "DELETE FROM runs WHERE project_id = $1",
        "DELETE FROM deleted_runs WHERE project_id = $1",
        "DELETE FROM settings WHERE project_id = $1", "DELETE FROM projects WHERE id = $1"})
    RETURN_IF_ERROR(transaction.Run(statement, {id}));
  RETURN_IF_ERROR(ForgetUploadsAndCommits(transaction, project));
  // They would open the next project of this name.
  RETURN_IF_ERROR(
      transaction.Run("UPDATE tokens SET revoke_time = now() WHERE project = 'projects/' || $1 AND "
                      "revoke_time IS NULL",
                      {project}));
  return transaction.Commit();
}

}  // namespace fabscope
