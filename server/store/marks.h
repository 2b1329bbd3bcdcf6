// What people say about a run: its pin, exclusion, note and reviews.
#pragma once

#include "fabscope/v1/token.pb.h"
#include "server/store/runs.h"

namespace fabscope {

absl::Status UpdateMarks(Database& database, const StoredRun& run,
                         const v1::UpdateRunRequest& marks, const v1::Token& caller);

// Oldest first.
absl::StatusOr<std::vector<v1::ReviewRecord>> SelectReviews(Database& database, int64_t run);

}  // namespace fabscope
