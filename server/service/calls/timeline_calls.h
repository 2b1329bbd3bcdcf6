// The methods of TimelineService.
#pragma once

#include "fabscope/v1/timeline.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::ListTracksResponse> ListTracks(const Call& call,
                                                  const v1::ListTracksRequest& request);
absl::StatusOr<v1::Timeline> GetTimeline(const Call& call, const v1::GetTimelineRequest& request);
absl::StatusOr<v1::ListSpansResponse> ListSpans(const Call& call,
                                                const v1::ListSpansRequest& request);
absl::StatusOr<v1::SpanDetails> GetSpan(const Call& call, const v1::GetSpanRequest& request);
absl::Status ExportTrace(const Call& call, const v1::ExportTraceRequest& request,
                         const SendChunk& send);

}  // namespace fabscope
