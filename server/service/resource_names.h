// `projects/P`, `projects/P/runs/R` and `projects/P/uploads/U`.
#pragma once

#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace fabscope {

inline constexpr std::string_view kLatestRun = "latest";

struct ResourceName {
  std::string project;
  std::string id;
};

// `what` names the id in the error, such as "a run's name".
absl::Status CheckId(std::string_view what, std::string_view id);

// `text` with whatever an id may not hold replaced, and short enough to take a suffix.
std::string IdStem(std::string_view text);

// Returns P.
absl::StatusOr<std::string> ParseProjectName(std::string_view name);

// `collection` is "runs" or "uploads".
absl::StatusOr<ResourceName> ParseResourceName(std::string_view name, std::string_view collection);

}  // namespace fabscope
