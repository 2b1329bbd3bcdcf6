#pragma once

#include "present/table.h"
#include "server/analysis/summary/trace_scan.h"

namespace fabscope {

// The summary's tables, recomputed from the selected spans. Only tables that have rows. They are
// whole; the answer to a request cuts long ones.
absl::StatusOr<Tables> ComputeTraceTables(const TraceReader& reader, const Selection& selection,
                                          const ScanOptions& options = {});

// The same of everything, with the slices of ScanAndSlice.
absl::StatusOr<Tables> ComputeWholeRun(const TraceReader& reader, Slices& slices,
                                       size_t spans_of_slice = kSpansOfSlice);

}  // namespace fabscope
