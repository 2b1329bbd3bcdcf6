#pragma once

#include <string>
#include <vector>

#include "server/model/trace.h"

namespace fabscope::history {

// What, other than the design's sources, may explain a change between two runs.
std::vector<std::string> SetUpNotes(const Profile& before, const Profile& after);

}  // namespace fabscope::history
