// Aligns two sequences of symbols by the fewest insertions and deletions.
#pragma once

#include <cstdint>
#include <vector>

namespace fabscope::diff {

// Small numbers from 0. Equal ones stand for equal names.
using Symbols = std::vector<int32_t>;

// Positions of two equal symbols.
struct Match {
  int32_t base = 0;
  int32_t candidate = 0;

  friend bool operator==(const Match&, const Match&) = default;
};

struct Edits {
  // Rising on both sides. Whatever is in no match was removed or added.
  std::vector<Match> matches;
  // False if the search passed its cost cap, and a quicker method took over.
  bool minimal = true;
};

// The cap allows at least 4,096 edits, and any number more where they nearly all go one way. Time
// and memory are linear beyond it. Swapping the sequences gives the same number of matches.
Edits FindEdits(const Symbols& base, const Symbols& candidate);

}  // namespace fabscope::diff
