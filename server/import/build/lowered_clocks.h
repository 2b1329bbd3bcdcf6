#pragma once

#include <string_view>

#include "server/model/build.h"

namespace fabscope::build {

// Adds the clock if this message of the log or the guidance says that the linker lowered one.
void NoteLoweredClock(std::string_view message, BuildFacts& build);

}  // namespace fabscope::build
