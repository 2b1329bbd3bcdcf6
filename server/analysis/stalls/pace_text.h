// Words on a core's steady state, which the diagnosis and the guidance share.
#pragma once

#include "server/analysis/trace/core_work.h"
#include "server/analysis/trace/graph_routes.h"

namespace fabscope::stalls {

// A core that waits no more than this is busy with its own work.
inline constexpr double kRarelyWaitsPct = 25;

using WorkByTile = std::map<TileKey, const CoreWork*>;

// "1,200 cycles", and with a known clock rate "1,200 cycles (1.20 us)".
std::string CyclesText(double cycles, const stored::v1::Array& array);

// With a decimal below 10, so that little waiting does not read as none.
std::string ShareText(double pct);

// ", mostly for data in the FIFO in, which ...". Empty if no FIFO is known to be the main one.
std::string MainWaitText(const GraphRoutes& routes, const CoreWork& work);

// The node of a busy kernel, clearly slower than this one, that shares the broadcast, split or join
// of its main wait.
std::optional<int> SlowerSibling(const GraphRoutes& routes, const CoreWork& work,
                                 const WorkByTile& traced);

// What would shorten that wait, which is followed through the traced cores that wait in turn.
// Empty if no FIFO is known to be the main one.
std::string FixOfMainWait(const GraphRoutes& routes, const CoreWork& work,
                          const WorkByTile& traced);

// Of a core's several functions, one that takes most of their time without vector arithmetic.
const FunctionTime* MainScalarFunction(const CoreWork& work);

// Empty unless the kernel, or its main function, is known to show no vector arithmetic at all.
std::string NoVectorText(const CoreWork& work);

}  // namespace fabscope::stalls
