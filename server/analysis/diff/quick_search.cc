// Pins the sequences together at stretches that each has only once, which bridges large blocks of
// edits. Between the pins it looks a few edits ahead at a time, and keeps the path that gets
// furthest.
#include <array>

#include <absl/container/flat_hash_map.h>

#include "server/analysis/diff/edit_search.h"
#include "server/analysis/diff/rising_chain.h"

namespace fabscope::diff {
namespace {

constexpr int32_t kPinSymbols = 12;
constexpr int32_t kLookAheadEdits = 24;

// Calls `take` with the hash and start of about every eighth stretch of kPinSymbols. The hash is a
// rolling one (Rabin-Karp), and it does the choosing, so both sequences choose the same stretches.
template <typename Take>
void ForSomeStretches(SymbolRange symbols, const Take& take) {
  constexpr uint64_t kFactor = 0x9E3779B97F4A7C15;
  constexpr int kChoosingBits = 3;
  uint64_t oldest_weight = 1;
  for (int32_t i = 0; i < kPinSymbols; ++i) oldest_weight *= kFactor;

  uint64_t hash = 0;
  for (int32_t last = 0; last < std::ssize(symbols); ++last) {
    const int32_t start = last + 1 - kPinSymbols;
    if (start > 0) hash -= oldest_weight * symbols[start - 1];
    hash = (hash + symbols[last]) * kFactor;
    if (start >= 0 && hash >> (64 - kChoosingBits) == 0) take(hash, start);
  }
}

// Among few names, a stretch can also recur by chance. One that goes on agreeing does not.
bool GoesOnAgreeing(SymbolRange a, SymbolRange b, Match pin) {
  constexpr int32_t kLength = 2 * kPinSymbols;
  const SymbolRange stretch = a.subspan(pin.base, std::min<size_t>(kLength, a.size() - pin.base));
  return CommonRun(stretch, 0, b, pin.candidate) == kLength;
}

std::vector<Match> FindPins(SymbolRange a, SymbolRange b) {
  constexpr int32_t kAbsent = -1;
  constexpr int32_t kRepeated = -2;
  absl::flat_hash_map<uint64_t, Match> starts;
  ForSomeStretches(a, [&](uint64_t hash, int32_t start) {
    const auto [entry, is_new] = starts.try_emplace(hash, Match{start, kAbsent});
    if (!is_new) entry->second.base = kRepeated;
  });
  ForSomeStretches(b, [&](uint64_t hash, int32_t start) {
    const auto entry = starts.find(hash);
    if (entry != starts.end())
      entry->second.candidate = entry->second.candidate == kAbsent ? start : kRepeated;
  });
  std::vector<Match> pins;
  for (const auto& [hash, pin] : starts) {
    const bool is_once_in_each = pin.base >= 0 && pin.candidate >= 0;
    if (is_once_in_each && GoesOnAgreeing(a, b, pin)) pins.push_back(pin);
  }
  return LongestRisingChain(std::move(pins));
}

// Myers's search for a few edits, from the start of both sequences. On the diagonal d, a position x
// in `a` stands against x - d in `b`. An edit skips a symbol of `a` or of `b`, and so moves to the
// next diagonal up or down. After each edit, a path takes all the symbols that agree.
class LookAhead {
 public:
  // Appends the matches on the best path, moved by `origin`, and returns where that path ends.
  Match Advance(SymbolRange a, SymbolRange b, Match origin, std::vector<Match>& matches) {
    int32_t edits = 0;
    int32_t diagonal = FillRound(a, b, edits);
    while (edits < kLookAheadEdits && !IsAtAnEnd(a, b, Reach(edits, diagonal), diagonal)) {
      ++edits;
      diagonal = FillRound(a, b, edits);
    }
    TraceBack(edits, diagonal, origin, matches);
    const int32_t reach = Reach(edits, diagonal);
    return {origin.base + reach, origin.candidate + reach - diagonal};
  }

 private:
  static bool IsAtAnEnd(SymbolRange a, SymbolRange b, int32_t x, int32_t diagonal) {
    return x >= std::ssize(a) || x - diagonal >= std::ssize(b);
  }

  // How far into `a` the best path with so many edits gets on this diagonal.
  int32_t& Reach(int32_t edits, int32_t diagonal) {
    return reach_[edits][diagonal + kLookAheadEdits];
  }

  // Where that path comes onto the diagonal.
  int32_t Entry(int32_t edits, int32_t diagonal) {
    const int32_t by_skipping_a = diagonal > -edits ? Reach(edits - 1, diagonal - 1) + 1 : 0;
    const int32_t by_skipping_b = diagonal < edits ? Reach(edits - 1, diagonal + 1) : 0;
    return std::max(by_skipping_a, by_skipping_b);
  }

  // Returns the diagonal that gets furthest, or one that gets to the end of either sequence. Among
  // equals it is the nearest to the diagonal on which both end.
  int32_t FillRound(SymbolRange a, SymbolRange b, int32_t edits) {
    const int64_t last_diagonal = std::ssize(a) - std::ssize(b);
    int32_t best = 0;
    int32_t most_passed = -1;
    for (int32_t diagonal = -edits; diagonal <= edits; diagonal += 2) {
      const int32_t entry = Entry(edits, diagonal);
      const int32_t x = entry + CommonRun(a, entry, b, entry - diagonal);
      Reach(edits, diagonal) = x;
      if (IsAtAnEnd(a, b, x, diagonal)) return diagonal;

      const int32_t passed = x + (x - diagonal);
      if (passed > most_passed || (passed == most_passed && diagonal <= last_diagonal)) {
        most_passed = passed;
        best = diagonal;
      }
    }
    return best;
  }

  void TraceBack(int32_t edits, int32_t diagonal, Match origin, std::vector<Match>& matches) {
    const auto known = std::ssize(matches);
    for (; edits >= 0; --edits) {
      const int32_t entry = Entry(edits, diagonal);
      for (int32_t x = Reach(edits, diagonal) - 1; x >= entry; --x)
        matches.push_back({origin.base + x, origin.candidate + x - diagonal});
      const bool skipped_b =
          edits > 0 && diagonal < edits && entry == Reach(edits - 1, diagonal + 1);
      diagonal += skipped_b ? 1 : -1;
    }
    std::reverse(matches.begin() + known, matches.end());
  }

  std::array<std::array<int32_t, 2 * kLookAheadEdits + 1>, kLookAheadEdits + 1> reach_{};
};

// What agrees just before a pin belongs to it, however much lies before that. Goes back no further
// than `from`.
Match StartOfAgreement(SymbolRange a, SymbolRange b, Match from, Match pin) {
  while (pin.base > from.base && pin.candidate > from.candidate &&
         a[pin.base - 1] == b[pin.candidate - 1]) {
    --pin.base;
    --pin.candidate;
  }
  return pin;
}

}  // namespace

std::vector<Match> SearchQuickly(SymbolRange a, SymbolRange b) {
  std::vector<Match> pins = FindPins(a, b);
  pins.push_back({static_cast<int32_t>(a.size()), static_cast<int32_t>(b.size())});
  std::vector<Match> matches;
  LookAhead look_ahead;
  Match at;
  for (const Match& pin : pins) {
    const Match agreed = StartOfAgreement(a, b, at, pin);
    while (at.base < agreed.base && at.candidate < agreed.candidate) {
      const SymbolRange rest_of_a = a.subspan(at.base, agreed.base - at.base);
      const SymbolRange rest_of_b = b.subspan(at.candidate, agreed.candidate - at.candidate);
      at = look_ahead.Advance(rest_of_a, rest_of_b, at, matches);
    }
    for (int32_t step = 0; agreed.base + step < pin.base; ++step)
      matches.push_back({agreed.base + step, agreed.candidate + step});
    at = pin;
  }
  return matches;
}

}  // namespace fabscope::diff
