#pragma once

#include <string_view>
#include <vector>

#include "server/model/trace.h"

namespace fabscope {

// By track: the id of the summary's table that its spans go into; empty for none. Where several
// layers see the same transfers or kernel runs, only the highest among `selected` counts.
std::vector<std::string_view> TablesOfTracks(const Profile& profile,
                                             const std::vector<bool>& selected);

}  // namespace fabscope
