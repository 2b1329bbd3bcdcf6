// Joins a run's figures onto its designs.
#pragma once

#include "server/analysis/summary/device_figures.h"

namespace fabscope {

// The answer lacks the run's name.
v1::Diagram DrawDiagram(const Profile& profile, const Tables& traced);

// For people. With several designs, each row names its xclbin.
Tables MakeDiagramTables(const v1::Diagram& diagram);

}  // namespace fabscope
