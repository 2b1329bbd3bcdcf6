// A plane has the same byte of each number of a list: all their lowest bytes, or all their second
// ones. Each has its own distribution, so they compress better apart.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace fabscope {

inline constexpr size_t kMostPlanes = sizeof(uint64_t);

// How many the numbers need; 0 if they are all 0.
size_t CountPlanes(std::span<const uint64_t> numbers);

// Replaces `plane`. `byte` counts from the lowest.
void SplitOffPlane(std::span<const uint64_t> numbers, size_t byte, std::string& plane);

// Overwrites `numbers`. The planes are as long as that, and at most kMostPlanes, the lowest first.
void JoinPlanes(std::span<const std::string_view> planes, std::span<uint64_t> numbers);

}  // namespace fabscope
