// Finds the runs that came last before a candidate: by git where it can tell, else by upload.
#pragma once

#include "server/service/lineage.h"

namespace fabscope {

struct RecentRuns {
  // Oldest first.
  std::vector<StoredRun> runs;
  // Git shows that the newest of them is of an ancestor.
  bool are_ancestors = false;
  std::vector<std::string> notes;
};

// Among the runs that `query` finds.
absl::StatusOr<RecentRuns> FindRunsBefore(const Call& call, Lineage& lineage, RunQuery query,
                                          const StoredRun& candidate, bool is_first_commit);

// Those of the commit itself count too.
absl::StatusOr<RecentRuns> FindRunsUpTo(const Call& call, Lineage& lineage, const RunQuery& query,
                                        const std::string& commit);

}  // namespace fabscope
