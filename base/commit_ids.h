// What the name of a run's commit says.
#pragma once

#include <string>
#include <string_view>

namespace fabscope {

// Ends the name of a checkout whose files were changed.
inline constexpr std::string_view kDirtySuffix = "-dirty";

// Of the commit of one upload.
inline constexpr int kMaxAncestors = 1000;

// A whole SHA-1 or SHA-256 of git, in lower case.
bool IsWholeHash(std::string_view text);

// The whole hash in a name, or nothing.
std::string HashOfCommit(std::string_view commit);

// Whether all runs that give this name ran the same sources.
bool IsExactCommit(std::string_view commit);

}  // namespace fabscope
