// Words on a core's steady state, which the diagnosis and the guidance share.
#pragma once

#include "server/analysis/trace/core_work.h"
#include "server/analysis/trace/graph_routes.h"

namespace fabscope::stalls {

// "1,200 cycles", and with a known clock rate "1,200 cycles (1.20 us)".
std::string CyclesText(double cycles, const stored::v1::Array& array);

// With a decimal below 10, so that little waiting does not read as none.
std::string ShareText(double pct);

// ", mostly for data in the FIFO in, which ...". Empty if no FIFO is known to be the main one.
std::string MainWaitText(const GraphRoutes& routes, const CoreWork& work);

// What would shorten that wait. Empty in the same case.
std::string FixOfMainWait(const GraphRoutes& routes, const CoreWork& work);

// Empty unless the kernel is known to show no vector arithmetic at all.
std::string NoVectorText(const CoreWork& work);

}  // namespace fabscope::stalls
