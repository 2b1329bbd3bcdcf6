#pragma once

#include <string>

#include "fabscope/v1/dashboard.pb.h"

namespace fabscope::history {

// An SVG image, which holds no text of users.
std::string DrawBadge(const v1::ProjectStatus& status);

}  // namespace fabscope::history
