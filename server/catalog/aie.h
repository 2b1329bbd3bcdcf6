// The tables and metrics of AI Engines.
#pragma once

#include <string_view>

#include "server/catalog/columns.h"
#include "server/catalog/declarations.h"

namespace fabscope {

namespace table_id {
inline constexpr std::string_view kTiles = "tiles";
inline constexpr std::string_view kTileSteady = "tile_steady";
inline constexpr std::string_view kFifoWaits = "fifo_waits";
inline constexpr std::string_view kTileFunctions = "tile_functions";
inline constexpr std::string_view kTileStalls = "tile_stalls";
inline constexpr std::string_view kTileEvents = "tile_events";
inline constexpr std::string_view kTileStatus = "tile_status";
inline constexpr std::string_view kThroughput = "throughput";
inline constexpr std::string_view kLayers = "layers";
inline constexpr std::string_view kInferences = "inferences";
}  // namespace table_id

namespace catalog {
const Section& AieSection();
}  // namespace catalog

}  // namespace fabscope
