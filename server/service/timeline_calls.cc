#include "server/service/timeline_calls.h"

#include "base/status.h"
#include "server/service/open_run.h"
#include "server/service/paging.h"

namespace fabscope {

absl::StatusOr<v1::ListTracksResponse> ListTracks(const Call& call,
                                                  const v1::ListTracksRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(call, request.run()));
  ASSIGN_OR_RETURN(const Page page, Page::Of(request, run.import()));
  const auto& tracks = run.profile.tracks();
  const int64_t end = std::min<int64_t>(page.offset() + page.size(), tracks.size());
  v1::ListTracksResponse response;
  response.mutable_tracks()->Add(tracks.begin() + std::min(page.offset(), end),
                                 tracks.begin() + end);
  *response.mutable_clocks() = run.profile.clocks();
  if (end < tracks.size()) response.set_next_page_token(page.NextToken({end}));
  return response;
}

}  // namespace fabscope
