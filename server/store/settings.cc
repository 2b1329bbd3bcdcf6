#include "server/store/settings.h"

#include "server/store/runs.h"

namespace fabscope {

absl::StatusOr<SqlRows> SelectSettings(Database& database, const std::string& project,
                                       const std::string& kind) {
  ASSIGN_OR_RETURN(const int64_t id, FindProject(database, project));
  return database.Query("SELECT name, value FROM settings WHERE project_id = $1 AND kind = $2",
                        {id, kind});
}

absl::Status ChangeSetting(Database& database, const std::string& project, const std::string& name,
                           const google::protobuf::Message& change, bool reset) {
  ASSIGN_OR_RETURN(const int64_t id, FindProject(database, project));
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
  RETURN_IF_ERROR(transaction.Run(
      fmt::format("INSERT INTO settings VALUES ($1, $2, $3, $4) "
                  "ON CONFLICT (project_id, kind, name) DO UPDATE SET value = {} excluded.value",
                  reset ? "" : "settings.value ||"),
      {id, change.GetTypeName(), name, ToJson(change, JsonLayout::kCompact)}));
  RETURN_IF_ERROR(
      transaction.Run("DELETE FROM settings WHERE project_id = $1 AND value = '{}'", {id}));
  return transaction.Commit();
}

absl::StatusOr<bool> ReplaceSetting(Database& database, int64_t project,
                                    const google::protobuf::Message& setting, int64_t old_version) {
  ASSIGN_OR_RETURN(const SqlRows replaced,
                   database.Query(R"(
      INSERT INTO settings VALUES ($1, $2, '', $3)
      ON CONFLICT (project_id, kind, name) DO UPDATE SET value = excluded.value
      WHERE settings.value ->> 'version' = $4 RETURNING 1)",
                                  {project, setting.GetTypeName(),
                                   ToJson(setting, JsonLayout::kCompact), old_version}));
  return !replaced.empty();
}

}  // namespace fabscope
