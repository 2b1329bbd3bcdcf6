// Finds the commits that are no longer on their branch. docs/reference/history.md has the rules.
#pragma once

#include "server/analysis/history/commit_order.h"

namespace fabscope::history {

// Of the runs of one branch, in the order of upload: the commits that a rewrite took off it.
CommitSet DroppedCommitsOf(RunList runs, const CommitGraph& graph);

}  // namespace fabscope::history
