// What changed between the builds of two runs.
#pragma once

#include <vector>

#include "fabscope/v1/diff.pb.h"
#include "present/table.h"
#include "server/analysis/diff/plan.h"

namespace fabscope::diff {

struct BuildChanges {
  std::vector<v1::Finding> findings;
  // Of the loops whose II or count changed. It may have no rows.
  v1::Table loops;
};

// `traced` are the tables of the whole runs.
BuildChanges CompareBuilds(const DiffPlan& plan, const Both<Tables>& traced);

}  // namespace fabscope::diff
