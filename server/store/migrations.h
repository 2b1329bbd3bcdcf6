#pragma once

#include "server/store/database.h"

namespace fabscope {

// Applies the files of migrations/ that the database has not seen, all or none. Several servers
// may do so at once. A database that a newer release has migrated is refused.
absl::Status Migrate(Database& database);

}  // namespace fabscope
