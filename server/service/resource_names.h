// `projects/P`, `projects/P/runs/R` and `projects/P/uploads/U`.
#pragma once

#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "base/ids.h"

namespace fabscope {

inline constexpr std::string_view kLatestRun = "latest";

struct ResourceName {
  std::string project;
  std::string id;
};

// Returns P.
absl::StatusOr<std::string> ParseProjectName(std::string_view name);

// `collection` is "runs" or "uploads".
absl::StatusOr<ResourceName> ParseResourceName(std::string_view name, std::string_view collection);

}  // namespace fabscope
