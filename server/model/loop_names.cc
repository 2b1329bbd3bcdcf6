#include "server/model/loop_names.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <tuple>
#include <vector>

#include <re2/re2.h>

#include "base/text.h"

namespace fabscope::build {
namespace {

// Past so many loops of one form, only those that keep their names are followed.
constexpr size_t kMostLoopsAligned = 200;

struct PlacedLoop {
  const std::string* name = nullptr;
  LoopMarks marks;
  // 0 where the name does not have it.
  int line = 0;
  int ordinal = 0;
};

// In the order of the source.
using LoopRow = std::vector<PlacedLoop>;

PlacedLoop PlaceByName(const std::string& name, const LoopMarks& marks) {
  static const RE2 kLineAndOrdinal(R"(.*VITIS_LOOP_(\d{1,9})_(\d{1,9}))");
  static const RE2 kOrdinal(R"(/Loop ?(\d{1,9}))");
  PlacedLoop loop{.name = &name, .marks = marks};
  if (!RE2::PartialMatch(name, kLineAndOrdinal, &loop.line, &loop.ordinal))
    RE2::PartialMatch(name, kOrdinal, &loop.ordinal);
  return loop;
}

// A loop's form is its name without the numbers that an edit changes.
std::map<std::string, LoopRow> LoopsByForm(const MarkedLoops& loops) {
  static const RE2 kNumbers(R"((VITIS_LOOP_)\d+_\d+|(_fu_|_proc|/Loop ?)\d+)");
  std::map<std::string, LoopRow> rows;
  for (const auto& [name, marks] : loops) {
    std::string form = name;
    RE2::GlobalReplace(&form, kNumbers, R"(\1\2#)");
    rows[form].push_back(PlaceByName(name, marks));
  }
  for (auto& [form, row] : rows) {
    std::ranges::stable_sort(row, {}, [](const PlacedLoop& loop) {
      return std::tuple(loop.ordinal, loop.line, loop.name->size());
    });
  }
  return rows;
}

// How much speaks for the two being one loop. Any pair is better than none.
int LikenessOf(const PlacedLoop& earlier, const PlacedLoop& later, bool are_renumbered) {
  const bool has_same_trips = earlier.marks.trip_count == later.marks.trip_count;
  const bool has_same_name = *earlier.name == *later.name;
  int likeness = 1;
  if (has_same_trips) likeness += earlier.marks.trip_count ? 4 : 2;
  if (!are_renumbered && earlier.ordinal == later.ordinal) likeness += has_same_name ? 2 : 1;
  // A new loop seldom takes the line, the trips and the II of an old one.
  if (has_same_name && has_same_trips && earlier.line > 0 && earlier.marks.ii == later.marks.ii)
    ++likeness;
  return likeness;
}

// For each pair, the score of the best pairing that keeps the order and ends with that pair.
std::vector<std::vector<int>> ScorePairings(const LoopRow& earlier, const LoopRow& later,
                                            bool are_renumbered) {
  constexpr int kForKeptDistance = 2;
  std::vector scores(earlier.size(), std::vector<int>(later.size()));
  // The best score among the first i earlier and the first j later loops.
  std::vector best(earlier.size() + 1, std::vector<int>(later.size() + 1));
  for (size_t i = 0; i < earlier.size(); ++i) {
    for (size_t j = 0; j < later.size(); ++j) {
      const bool keeps_distance =
          i > 0 && j > 0 && earlier[i].line > 0 &&
          earlier[i].line - earlier[i - 1].line == later[j].line - later[j - 1].line;
      const int after_neighbour = keeps_distance ? scores[i - 1][j - 1] + kForKeptDistance : 0;
      scores[i][j] =
          std::max(best[i][j], after_neighbour) + LikenessOf(earlier[i], later[j], are_renumbered);
      best[i + 1][j + 1] = std::max({scores[i][j], best[i][j + 1], best[i + 1][j]});
    }
  }
  return scores;
}

// The indices of every pair that is part of some best pairing.
std::vector<std::pair<size_t, size_t>> PairsOfBestPairings(const LoopRow& earlier,
                                                           const LoopRow& later) {
  const bool are_renumbered = earlier.back().ordinal != later.back().ordinal;
  const auto up_to = ScorePairings(earlier, later, are_renumbered);
  const auto from = ScorePairings({earlier.rbegin(), earlier.rend()},
                                  {later.rbegin(), later.rend()}, are_renumbered);
  int best = 0;
  for (const std::vector<int>& scores : up_to) best = std::max(best, std::ranges::max(scores));
  std::vector<std::pair<size_t, size_t>> pairs;
  for (size_t i = 0; i < earlier.size(); ++i) {
    for (size_t j = 0; j < later.size(); ++j) {
      const int through = up_to[i][j] + from[earlier.size() - 1 - i][later.size() - 1 - j] -
                          LikenessOf(earlier[i], later[j], are_renumbered);
      if (through == best) pairs.emplace_back(i, j);
    }
  }
  return pairs;
}

void AlignLoops(const LoopRow& earlier, const LoopRow& later, LoopMatch& match) {
  const std::vector<std::pair<size_t, size_t>> pairs = PairsOfBestPairings(earlier, later);
  std::vector<int> partners_of_earlier(earlier.size());
  std::vector<std::vector<const PlacedLoop*>> origins(later.size());
  for (const auto& [i, j] : pairs) {
    ++partners_of_earlier[i];
    origins[j].push_back(&earlier[i]);
  }
  const auto ii_of = [](const PlacedLoop* loop) { return loop->marks.ii.value_or(INFINITY); };
  for (const auto& [i, j] : pairs) {
    if (partners_of_earlier[i] == 1 && origins[j].size() == 1) {
      match.later_names[*earlier[i].name] = *later[j].name;
    } else if (!match.possible_origins.contains(*later[j].name)) {
      match.possible_origins[*later[j].name] = *std::ranges::min(origins[j], {}, ii_of)->name;
    }
  }
}

}  // namespace

LoopMatch MatchLoops(const MarkedLoops& earlier, const MarkedLoops& later) {
  LoopMatch match;
  const auto keep_name = [&](const std::string& name) {
    if (later.contains(name)) match.later_names[name] = name;
  };
  if (std::ranges::equal(std::views::keys(earlier), std::views::keys(later))) {
    std::ranges::for_each(std::views::keys(earlier), keep_name);
    return match;
  }
  const std::map<std::string, LoopRow> later_rows = LoopsByForm(later);
  for (const auto& [form, row] : LoopsByForm(earlier)) {
    const auto alike = later_rows.find(form);
    if (alike == later_rows.end()) continue;
    if (std::max(row.size(), alike->second.size()) <= kMostLoopsAligned) {
      AlignLoops(row, alike->second, match);
      continue;
    }
    for (const PlacedLoop& loop : row) keep_name(*loop.name);
  }
  return match;
}

std::string ModuleOfInstance(const std::string& name,
                             const std::function<bool(const std::string&)>& is_module) {
  static const RE2 kInstance(R"((.+?)(?:_fu_\d+|_U\d+))");
  std::string stem;
  if (!RE2::FullMatch(name, kInstance, &stem) || is_module(name)) return name;
  std::string_view tail = stem;
  ConsumePrefix(tail, "grp_");
  for (; !tail.empty(); tail.remove_prefix(std::min(tail.find('_'), tail.size() - 1) + 1)) {
    if (is_module(std::string(tail))) return std::string(tail);
  }
  return name;
}

}  // namespace fabscope::build
