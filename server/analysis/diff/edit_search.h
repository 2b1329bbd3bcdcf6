// The two searches behind FindEdits. Both call the sequences `a` and `b`, and put positions in `a`
// into Match::base.
#pragma once

#include <optional>
#include <span>

#include "server/analysis/diff/edits.h"

namespace fabscope::diff {

using SymbolRange = std::span<const int32_t>;

// A longest common subsequence, or nothing past the cost cap. `a` is not the longer.
std::optional<std::vector<Match>> SearchMinimal(SymbolRange a, SymbolRange b);

// A long common subsequence, in linear time.
std::vector<Match> SearchQuickly(SymbolRange a, SymbolRange b);

// How many symbols agree from these positions on.
inline int32_t CommonRun(SymbolRange a, int32_t in_a, SymbolRange b, int32_t in_b) {
  const auto most = static_cast<int32_t>(std::min(std::ssize(a) - in_a, std::ssize(b) - in_b));
  int32_t length = 0;
  while (length < most && a[in_a + length] == b[in_b + length]) ++length;
  return length;
}

}  // namespace fabscope::diff
