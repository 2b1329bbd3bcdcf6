// The use cases of v1::TimelineService.
#pragma once

#include "fabscope/v1/timeline.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::ListTracksResponse> ListTracks(const Call& call,
                                                  const v1::ListTracksRequest& request);

}  // namespace fabscope
