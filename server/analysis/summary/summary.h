// Puts the vendor's tables and the trace's together into the answer to a request.
#pragma once

#include <absl/status/statusor.h>

#include "fabscope/stored/v1/slices.pb.h"
#include "fabscope/v1/summary.pb.h"
#include "present/table.h"
#include "server/model/trace.h"

namespace fabscope {

// `whole_run` is ComputeTraceTables of everything. The spans are read only for a request that has
// a window, a filter or a top count. The answer lacks the run's name.
absl::StatusOr<v1::Summary> Summarize(const TraceReader& reader, const Tables& whole_run,
                                      const v1::GetSummaryRequest& request,
                                      const stored::v1::Slices* slices = nullptr);

}  // namespace fabscope
