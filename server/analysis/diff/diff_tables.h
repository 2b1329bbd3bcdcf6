#pragma once

#include "server/analysis/diff/evidence.h"

namespace fabscope::diff {

// Those of a diff's tables that have rows. `traced` lends its caveats to the figures that came from
// it.
Tables MakeDiffTables(const Evidence& evidence, const Both<Tables>& traced, size_t max_rows);

// What differs in how the runs were built and set up.
v1::Table CompareEnvironments(Both<const v1::Environment*> environments);

}  // namespace fabscope::diff
