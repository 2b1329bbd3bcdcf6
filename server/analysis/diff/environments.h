#pragma once

#include "fabscope/v1/environment.pb.h"
#include "present/table.h"
#include "server/analysis/diff/sides.h"

namespace fabscope::diff {

// What differs in how the runs were built and set up.
v1::Table CompareEnvironments(Both<const v1::Environment*> environments);

}  // namespace fabscope::diff
