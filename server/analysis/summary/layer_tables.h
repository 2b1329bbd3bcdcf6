// The tables of a neural network's layers, and of its inferences and subgraphs.
#pragma once

#include "present/table.h"
#include "server/analysis/trace/selection.h"

namespace fabscope {

absl::Status AddLayerTables(const TraceReader& reader, const Selection& selection, Tables& tables);

}  // namespace fabscope
