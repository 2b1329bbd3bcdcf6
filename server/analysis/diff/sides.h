#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace fabscope::diff {

enum Side : uint8_t { kBase, kCandidate };

inline constexpr std::array<Side, 2> kSides = {kBase, kCandidate};

// A thing of each run, indexed by Side.
template <typename Thing>
using Both = std::array<Thing, 2>;

inline Side OtherSide(Side side) { return side == kBase ? kCandidate : kBase; }
inline std::string_view NameOf(Side side) { return side == kBase ? "base" : "candidate"; }

// By nearest rank, as in the summary. Reorders the values, of which there must be some.
inline int64_t MedianOf(std::vector<int64_t>& values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace fabscope::diff
