#pragma once

#include <vector>

#include "server/model/trace.h"

namespace fabscope {

// Depth first through the tree of their paths. Branches keep the order in which they first appear.
std::vector<TrackId> TracksInTreeOrder(const Profile& profile);

}  // namespace fabscope
