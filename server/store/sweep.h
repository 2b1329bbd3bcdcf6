#pragma once

#include "server/store/database.h"

namespace fabscope {

// Removes the uploads and imports whose time is up, with their bulk. Several servers may do so at
// once.
absl::Status SweepExpired(Database& database);

// Makes the next sweep remove an import that no run points at.
absl::Status AbandonImport(Database& database, int64_t import);

}  // namespace fabscope
