// A timeline in text: the tree of tracks, with a character for each pixel beside it.
#pragma once

#include <string>
#include <vector>

#include "fabscope/v1/timeline.pb.h"

namespace fabscope::cli {

// What a line needs besides its pixels.
inline constexpr int kPictureMargin = 46;

// The lines are safe to print.
std::vector<std::string> DrawPicture(const v1::Timeline& timeline);

}  // namespace fabscope::cli
