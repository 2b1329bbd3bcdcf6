// The sentences that open a diff.
#pragma once

#include "server/analysis/diff/evidence.h"

namespace fabscope::diff {

// Reads the diff's counts, track matches and tables.
void AddFindings(const Evidence& evidence, v1::Diff& diff);

}  // namespace fabscope::diff
