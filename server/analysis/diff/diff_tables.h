#pragma once

#include "server/analysis/diff/evidence.h"

namespace fabscope::diff {

// Those of a diff's tables that have rows. `traced` lends its caveats to the figures that came from
// it.
Tables MakeDiffTables(const Evidence& evidence, const Both<Tables>& traced, size_t max_rows);

}  // namespace fabscope::diff
