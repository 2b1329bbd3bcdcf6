// Changing a project as a whole.
#pragma once

#include "server/store/database.h"

namespace fabscope {

// Takes the lock that every change to the project's runs needs, and returns its id.
absl::StatusOr<int64_t> LockProject(Transaction& transaction, const std::string& project);

absl::Status ChangeProjectName(Database& database, const std::string& project,
                               const std::string& new_name);

// Without `purge`, a project that has runs is refused. Their bulk is left to the sweeper.
absl::Status RemoveProject(Database& database, const std::string& project, bool purge);

}  // namespace fabscope
