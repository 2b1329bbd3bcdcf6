#pragma once

#include "server/store/database.h"

namespace fabscope {

// Removes the uploads and imports whose time is up, with their bulk. Several servers may do so at
// once.
absl::Status SweepExpired(Database& database);

// Removes the chunks of an import that no run points at, and leaves the rest to the next sweep.
absl::Status AbandonImport(Database& database, int64_t import);

}  // namespace fabscope
