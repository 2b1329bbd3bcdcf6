// Which names a chunk holds, in few bytes: ChunkInfo.name_ranges.
#pragma once

#include <vector>

#include "server/model/trace.h"

namespace fabscope {

// `spans` is not empty.
void SetNameRanges(const SpanColumns& spans, stored::v1::ChunkInfo& chunk);

// Whether the chunk may hold a name whose entry in `names` is `wanted`. If not, it surely has none.
bool MayHoldName(const stored::v1::ChunkInfo& chunk, const std::vector<bool>& names, bool wanted);

}  // namespace fabscope
