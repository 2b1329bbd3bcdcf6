// The names of projects, runs and uploads.
#pragma once

#include <string>
#include <string_view>

#include <absl/status/status.h>

namespace fabscope {

// `what` names the id in the error, such as "a run's name".
absl::Status CheckId(std::string_view what, std::string_view id);

// `text` with whatever an id may not hold replaced, and short enough to take a suffix.
std::string IdStem(std::string_view text);

}  // namespace fabscope
