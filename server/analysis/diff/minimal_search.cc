// The O(NP) search of Wu, Manber, Myers and Miller. Its cost follows the number of symbols that the
// shorter sequence loses, so a run that only does more of the same stays cheap.
#include <algorithm>

#include "server/analysis/diff/edit_search.h"

namespace fabscope::diff {
namespace {

// Diagonal k holds the points at which b is k ahead of a. Round p knows how far into b each
// diagonal gets with p symbols of a left out, counting those that a diagonal beyond the last one
// must still lose.
class MinimalSearch {
 public:
  MinimalSearch(SymbolRange a, SymbolRange b)
      : a_(a), b_(b), last_diagonal_(static_cast<int32_t>(b.size() - a.size())) {}

  bool Run() {
    // 4,096 edits take at most 2,049 squared cells.
    const int64_t max_cells = 4'300'000 + 2 * (std::ssize(a_) + std::ssize(b_));
    // Only very repetitive sequences compare this much.
    const int64_t max_comparisons = 128 * max_cells;
    int64_t cells = 0;
    for (int32_t p = 0; comparisons_ <= max_comparisons; ++p) {
      cells += last_diagonal_ + 2 * p + 1;
      if (cells > max_cells) break;
      if (AddRound(p) == std::ssize(b_)) return true;
    }
    return false;
  }

  std::vector<Match> Matches() const {
    std::vector<Match> matches;
    matches.reserve(a_.size());
    auto p = static_cast<int32_t>(rounds_.size() - 1);
    for (int32_t k = last_diagonal_;;) {
      const int32_t below_round = k <= last_diagonal_ ? p : p - 1;
      const int32_t above_round = k >= last_diagonal_ ? p : p - 1;
      const int32_t from_below = Reach(below_round, k - 1) + 1;
      const int32_t from_above = Reach(above_round, k + 1);
      const int32_t entry = std::max({from_below, from_above, 0});
      for (int32_t y = Reach(p, k) - 1; y >= entry; --y) matches.push_back({y - k, y});
      if (p == 0 && k == 0) break;
      p = from_below > from_above ? below_round : above_round;
      k += from_below > from_above ? -1 : 1;
    }
    std::ranges::reverse(matches);
    return matches;
  }

 private:
  static constexpr int32_t kUnreached = -2;
  // Unreached cells on either side of a round, which spare its loops any test.
  static constexpr int32_t kMargin = 2;

  int32_t Reach(int32_t p, int32_t k) const {
    return p < 0 ? kUnreached : rounds_[p][k + p + kMargin];
  }

  // Returns the reach of the last diagonal.
  int32_t AddRound(int32_t p) {
    const int32_t size = last_diagonal_ + 2 * p + 1 + 2 * kMargin;
    const std::vector<int32_t> none(p == 0 ? size : 0, kUnreached);
    int32_t* const now = rounds_.emplace_back(size, kUnreached).data() + p + kMargin;
    const int32_t* const before =
        p == 0 ? none.data() + kMargin : rounds_[p - 1].data() + p - 1 + kMargin;
    int64_t comparisons = 0;
    const auto slide = [&](int32_t k, int32_t from_below, int32_t from_above) {
      const int32_t y = std::max({from_below + 1, from_above, 0});
      const int32_t run = CommonRun(a_, y - k, b_, y);
      comparisons += run;
      return now[k] = y + run;
    };
    int32_t below = kUnreached;
    int32_t above = kUnreached;
    for (int32_t k = -p; k < last_diagonal_; ++k) below = slide(k, below, before[k + 1]);
    for (int32_t k = last_diagonal_ + p; k > last_diagonal_; --k)
      above = slide(k, before[k - 1], above);
    const int32_t reach = slide(last_diagonal_, below, above);
    comparisons_ += comparisons;
    return reach;
  }

  SymbolRange a_;
  SymbolRange b_;
  int32_t last_diagonal_;
  std::vector<std::vector<int32_t>> rounds_;
  int64_t comparisons_ = 0;
};

}  // namespace

std::optional<std::vector<Match>> SearchMinimal(SymbolRange a, SymbolRange b) {
  MinimalSearch search(a, b);
  if (!search.Run()) return std::nullopt;
  return search.Matches();
}

}  // namespace fabscope::diff
