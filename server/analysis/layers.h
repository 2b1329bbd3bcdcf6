#pragma once

#include <vector>

#include "server/model/trace.h"

namespace fabscope {

// The tracks of this role that have spans, from the highest layer of the host's software that has
// any. Lower layers see the same transfers and kernel runs again.
std::vector<TrackId> TopLayerTracks(const Profile& profile, v1::TrackRole role);

int64_t CountSpans(const Profile& profile, const std::vector<TrackId>& tracks);

}  // namespace fabscope
