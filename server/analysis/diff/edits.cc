#include "server/analysis/diff/edits.h"

#include <algorithm>

#include "server/analysis/diff/edit_search.h"

namespace fabscope::diff {
namespace {

// A sequence without the symbols that the other lacks, which can match nothing.
struct SharedSymbols {
  SharedSymbols(const Symbols& all, const Symbols& other) {
    std::vector<uint8_t> in_other(other.empty() ? 0 : std::ranges::max(other) + 1);
    for (const int32_t symbol : other) in_other[symbol] = 1;
    symbols.reserve(all.size());
    positions.reserve(all.size());
    for (int32_t i = 0; i < std::ssize(all); ++i) {
      if (all[i] >= std::ssize(in_other) || in_other[all[i]] == 0) continue;
      symbols.push_back(all[i]);
      positions.push_back(i);
    }
  }

  Symbols symbols;
  std::vector<int32_t> positions;
};

}  // namespace

Edits FindEdits(const Symbols& base, const Symbols& candidate) {
  const SharedSymbols from(base, candidate);
  const SharedSymbols to(candidate, base);
  // The searches see the pair one way round, whichever is the base.
  const bool swapped = from.symbols.size() != to.symbols.size()
                           ? from.symbols.size() > to.symbols.size()
                           : from.symbols > to.symbols;
  const Symbols& a = swapped ? to.symbols : from.symbols;
  const Symbols& b = swapped ? from.symbols : to.symbols;
  std::optional<std::vector<Match>> minimal = SearchMinimal(a, b);
  Edits edits{.minimal = minimal.has_value()};
  edits.matches = minimal ? *std::move(minimal) : SearchQuickly(a, b);
  for (Match& match : edits.matches) {
    if (swapped) std::swap(match.base, match.candidate);
    match = {from.positions[match.base], to.positions[match.candidate]};
  }
  return edits;
}

}  // namespace fabscope::diff
