// Single stalls, each with what it waited for.
#pragma once

#include "fabscope/v1/stall.pb.h"
#include "server/analysis/trace/span_search.h"

namespace fabscope::stalls {

// The request's window has no trigger any more. The search runs forwards.
absl::StatusOr<std::vector<v1::Stall>> FindStalls(const TraceReader& reader,
                                                  const v1::ListStallsRequest& request,
                                                  const SpanSearch& search);

absl::StatusOr<v1::Diagnosis> ExplainOneStall(const TraceReader& reader, SpanId id);

}  // namespace fabscope::stalls
