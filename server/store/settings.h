// A project's settings: messages by type and name. An unknown project is NOT_FOUND.
#pragma once

#include <map>
#include <string>

#include "base/json.h"
#include "base/status.h"
#include "server/store/database.h"

namespace fabscope {

// Rows of name and JSON.
absl::StatusOr<SqlRows> SelectSettings(Database& database, const std::string& project,
                                       const std::string& kind);

template <typename Setting>
absl::StatusOr<std::map<std::string, Setting>> ReadSettings(Database& database,
                                                            const std::string& project) {
  ASSIGN_OR_RETURN(const SqlRows rows,
                   SelectSettings(database, project, Setting::descriptor()->full_name()));
  std::map<std::string, Setting> settings;
  for (const SqlRow& row : rows) RETURN_IF_ERROR(FromJson(row.Text(1), settings[row.Text(0)]));
  return settings;
}

// Every field of `change` is optional, and those that it has are set. With `reset`, the others are
// cleared. A setting without any field is removed.
absl::Status ChangeSetting(Database& database, const std::string& project, const std::string& name,
                           const google::protobuf::Message& change, bool reset);

// For a kind that a project has once, under the empty name, and that has a `version`. Returns
// false, and changes nothing, if the stored one has another than `old_version`.
absl::StatusOr<bool> ReplaceSetting(Database& database, int64_t project,
                                    const google::protobuf::Message& setting, int64_t old_version);

}  // namespace fabscope
