#pragma once

#include "base/table.h"
#include "server/analysis/selection.h"

namespace fabscope::stalls {

// Adds `tiles`, `tile_stalls` and `tile_events`, if any track of a tile is selected.
absl::Status AddTileTables(const TraceReader& reader, const Selection& selection, Tables& tables);

}  // namespace fabscope::stalls
