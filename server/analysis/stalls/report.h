// Joins the diagnosis and the tiles' tables into the stall report.
#pragma once

#include "fabscope/v1/stall.pb.h"
#include "present/table.h"
#include "server/model/trace.h"

namespace fabscope::stalls {

// Resolves a window on the AI Engine's clock unless it names another. Left to itself, it would lie
// on the host's axis in a run that has both.
absl::StatusOr<v1::Window> WindowInCycles(const TraceReader& trace, v1::Window window);

// `traced` has the tables of the whole trace, which serve unless a window is `asked` for.
absl::StatusOr<v1::StallReport> ReportStalls(const TraceReader& trace, Tables traced,
                                             const v1::Window& asked);

}  // namespace fabscope::stalls
