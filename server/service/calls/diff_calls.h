// The methods of DiffService.
#pragma once

#include "fabscope/v1/diff.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::Diff> CompareRuns(const Call& call, const v1::CompareRunsRequest& request);
absl::StatusOr<v1::ListSpanPairsResponse> ListSpanPairs(const Call& call,
                                                        const v1::ListSpanPairsRequest& request);

absl::StatusOr<v1::SpanMarks> GetSpanMarks(const Call& call,
                                           const v1::GetSpanMarksRequest& request);

}  // namespace fabscope
