#pragma once

#include <string>
#include <vector>

#include "fabscope/v1/environment.pb.h"

namespace fabscope::history {

// What, other than the design's sources, may explain a change between two runs.
std::vector<std::string> SetUpNotes(const v1::Environment& before, const v1::Environment& after);

}  // namespace fabscope::history
