#pragma once

#include <string_view>
#include <vector>

#include "server/model/limits.h"
#include "server/store/runs.h"

namespace fabscope {

// Reads the `filter` of a ListRunsRequest.
absl::StatusOr<std::vector<RunCondition>> ParseRunFilter(std::string_view filter,
                                                         const Limits& limits);

}  // namespace fabscope
