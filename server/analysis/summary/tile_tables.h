#pragma once

#include "present/table.h"
#include "server/analysis/trace/selection.h"

namespace fabscope {

// Adds `tiles`, `tile_stalls` and `tile_events`, if any track of a tile is selected.
absl::Status AddTileTables(const TraceReader& reader, const Selection& selection, Tables& tables);

}  // namespace fabscope
