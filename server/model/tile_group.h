#pragma once

#include <string>

namespace fabscope {

// The name of the group that holds the tracks of a tile, which is given as `COLUMN,ROW`.
inline std::string TileGroup(const std::string& tile) { return "Tile " + tile; }

}  // namespace fabscope
