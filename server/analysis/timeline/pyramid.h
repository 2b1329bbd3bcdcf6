// The zoom pyramid: for each long track, a tree of ever coarser tiles over its chunks.
//
// A tile has some thousand cells, however many spans it stands for. So a view must go below a tile
// only if the tile is wider than the view, which holds for at most two of each level, and the cost
// of a view does not grow with the trace. A track whose chunks are interleaved has only one tile.
#pragma once

#include "server/model/trace.h"

namespace fabscope {

using Pyramid = stored::v1::Pyramid;

// Writes the tiles to `sink`. A track of no more than one full chunk gets none.
absl::StatusOr<Pyramid> BuildPyramid(const TraceReader& reader, SpanSink& sink);

}  // namespace fabscope
