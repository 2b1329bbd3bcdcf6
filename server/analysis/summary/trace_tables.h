#pragma once

#include "present/table.h"
#include "server/analysis/trace/selection.h"

namespace fabscope {

inline constexpr size_t kDefaultTopCount = 10;

// The summary's tables, recomputed from the selected spans. Only tables that have rows. They are
// whole; the answer to a request cuts long ones.
absl::StatusOr<Tables> ComputeTraceTables(const TraceReader& reader, const Selection& selection,
                                          size_t top_count = kDefaultTopCount);

}  // namespace fabscope
