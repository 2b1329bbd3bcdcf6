#pragma once

#include <vector>

#include "server/model/trace.h"

namespace fabscope {

// The tracks of this role that have spans, from the highest layer of the host's software that has
// any. Lower layers see the same transfers and kernel runs again.
// `among`, if given, says by id which tracks to consider.
std::vector<TrackId> TopLayerTracks(const Profile& profile, v1::TrackRole role,
                                    const std::vector<bool>& among = {});

// Empty unless the chosen tracks have transfers or enqueues in several layers.
std::string NoteOnRepeatedLayers(const Profile& profile, const std::vector<bool>& chosen);

// Empty unless the top layer's transfers are among `chosen` and a lower layer has more of them.
std::string NoteOnFullerLayer(const Profile& profile, const std::vector<bool>& chosen);

// The enqueues, or in a trace without any, the executions.
std::vector<TrackId> KernelRunTracks(const Profile& profile);

int64_t CountSpans(const Profile& profile, const std::vector<TrackId>& tracks);

}  // namespace fabscope
