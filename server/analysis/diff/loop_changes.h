// Which loops of two builds changed their II or their count.
#pragma once

#include <vector>

#include "present/table.h"
#include "server/analysis/diff/phrases.h"
#include "server/model/build.h"

namespace fabscope::diff {

struct LoopChanges {
  // Weighed by cycles.
  std::vector<WeighedFinding> findings;
  v1::Table table;
};

LoopChanges CompareLoops(const build::BuildFacts& base, const build::BuildFacts& candidate);

}  // namespace fabscope::diff
