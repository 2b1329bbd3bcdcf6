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

// Calls `take` with the hash and start of about every eighth stretch, chosen by content.
template <typename Take>
void ForSomeStretches(SymbolRange symbols, const Take& take) {
  constexpr uint64_t kFactor = 0x9E3779B97F4A7C15;
  uint64_t oldest_weight = 1;
  for (int32_t i = 0; i < kPinSymbols; ++i) oldest_weight *= kFactor;
  uint64_t hash = 0;
  for (int32_t i = 0; i < std::ssize(symbols); ++i) {
    hash = (hash + symbols[i] - (i >= kPinSymbols ? oldest_weight * symbols[i - kPinSymbols] : 0)) *
           kFactor;
    if (i + 1 >= kPinSymbols && hash >> 61 == 0) take(hash, i + 1 - kPinSymbols);
  }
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
    // Among few names, a stretch can also recur by chance; one that goes on agreeing does not.
    if (pin.base >= 0 && pin.candidate >= 0 &&
        CommonRun(
            a.subspan(pin.base, std::min<size_t>(2 * size_t{kPinSymbols}, a.size() - pin.base)), 0,
            b, pin.candidate) == 2 * kPinSymbols) {
      pins.push_back(pin);
    }
  }
  return LongestRisingChain(std::move(pins));
}

// Myers's search for a few edits, from the start of both sequences.
class LookAhead {
 public:
  // Appends the matches on the best path, moved by `origin`, and returns where that path ends.
  Match Advance(SymbolRange a, SymbolRange b, Match origin, std::vector<Match>& matches) {
    int32_t edits = 0;
    int32_t best = FillRound(a, b, 0);
    while (edits < kLookAheadEdits && Reach(edits, best) < std::ssize(a) &&
           Reach(edits, best) - best < std::ssize(b)) {
      best = FillRound(a, b, ++edits);
    }
    const Match end{origin.base + Reach(edits, best), origin.candidate + Reach(edits, best) - best};
    const auto known = std::ssize(matches);
    for (int32_t k = best; edits >= 0; --edits) {
      const int32_t entry = Entry(edits, k);
      for (int32_t x = Reach(edits, k) - 1; x >= entry; --x)
        matches.push_back({origin.base + x, origin.candidate + x - k});
      if (edits > 0) k += k < edits && entry == Reach(edits - 1, k + 1) ? 1 : -1;
    }
    std::reverse(matches.begin() + known, matches.end());
    return end;
  }

 private:
  // How far into a the diagonal gets on which a is k ahead.
  int32_t& Reach(int32_t edits, int32_t k) { return reach_[edits][k + kLookAheadEdits]; }

  int32_t Entry(int32_t edits, int32_t k) {
    if (edits == 0) return 0;
    return std::max(k > -edits ? Reach(edits - 1, k - 1) + 1 : 0,
                    k < edits ? Reach(edits - 1, k + 1) : 0);
  }

  // Returns the diagonal that gets furthest, or one that gets to the end of either sequence. Among
  // equals it is the nearest to the diagonal on which both end.
  int32_t FillRound(SymbolRange a, SymbolRange b, int32_t edits) {
    const int64_t goal = std::ssize(a) - std::ssize(b);
    int32_t best = 0;
    int32_t furthest = -1;
    for (int32_t k = -edits; k <= edits; k += 2) {
      const int32_t entry = Entry(edits, k);
      const int32_t x = Reach(edits, k) = entry + CommonRun(a, entry, b, entry - k);
      if (x == std::ssize(a) || x - k == std::ssize(b)) return k;
      if (2 * x - k > furthest || (2 * x - k == furthest && k <= goal)) {
        furthest = 2 * x - k;
        best = k;
      }
    }
    return best;
  }

  std::array<std::array<int32_t, 2 * kLookAheadEdits + 1>, kLookAheadEdits + 1> reach_{};
};

}  // namespace

std::vector<Match> SearchQuickly(SymbolRange a, SymbolRange b) {
  std::vector<Match> pins = FindPins(a, b);
  pins.push_back({static_cast<int32_t>(a.size()), static_cast<int32_t>(b.size())});
  std::vector<Match> matches;
  LookAhead look_ahead;
  Match at;
  for (const Match& pin : pins) {
    // What agrees just before a pin belongs to it, however much lies before that.
    Match end = pin;
    while (end.base > at.base && end.candidate > at.candidate &&
           a[end.base - 1] == b[end.candidate - 1]) {
      end = {end.base - 1, end.candidate - 1};
    }
    while (at.base < end.base && at.candidate < end.candidate) {
      at = look_ahead.Advance(a.subspan(at.base, end.base - at.base),
                              b.subspan(at.candidate, end.candidate - at.candidate), at, matches);
    }
    for (at = end; at != pin; at = {at.base + 1, at.candidate + 1}) matches.push_back(at);
  }
  return matches;
}

}  // namespace fabscope::diff
