#include "server/model/loop_names.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <tuple>
#include <vector>

#include <re2/re2.h>

#include "base/text.h"

namespace fabscope::build {
namespace {

// Past so many loops in a function, only those that keep their names are followed.
constexpr size_t kMostLoopsAligned = 200;
// Any pair is likelier than none, but this much shows nothing.
constexpr int kLeastLikeness = 1;

struct PlacedLoop {
  const std::string* name = nullptr;
  LoopMarks marks;
  // 0 where the name does not have it.
  int line = 0;
  int ordinal = 0;
};

// In the order of the source.
using LoopRow = std::vector<PlacedLoop>;
// A loop's form is its name without the numbers that an edit changes.
using LoopsByForm = std::map<std::string, LoopRow>;

struct LoopPair {
  const PlacedLoop* earlier = nullptr;
  const PlacedLoop* later = nullptr;
  bool has_evidence = false;
};

// A loop that is not pipelined counts as the slowest.
double IiOf(const PlacedLoop& loop) { return loop.marks.ii.value_or(INFINITY); }

PlacedLoop PlaceByName(const std::string& name, const LoopMarks& marks) {
  static const RE2 kLineAndOrdinal(R"(.*VITIS_LOOP_(\d{1,9})_(\d{1,9}))");
  static const RE2 kOrdinal(R"(/Loop ?(\d{1,9}))");
  PlacedLoop loop{.name = &name, .marks = marks};
  if (!RE2::PartialMatch(name, kLineAndOrdinal, &loop.line, &loop.ordinal))
    RE2::PartialMatch(name, kOrdinal, &loop.ordinal);
  return loop;
}

std::map<std::string, LoopsByForm> LoopsByFunction(const MarkedLoops& loops) {
  static const RE2 kNumbers(R"((VITIS_LOOP_)\d+_\d+|(_fu_|_proc|/Loop ?)\d+)");
  // Vitis moves a loop into a module of its own, or back, as the rest of its function changes.
  static const RE2 kOwnModule("_Pipeline_[^/]*/");
  std::map<std::string, LoopsByForm> functions;
  for (const auto& [name, marks] : loops) {
    std::string form = name;
    RE2::Replace(&form, kOwnModule, "/");
    RE2::GlobalReplace(&form, kNumbers, R"(\1\2#)");
    functions[form.substr(0, form.find('/'))][form].push_back(PlaceByName(name, marks));
  }
  for (auto& [function, forms] : functions) {
    for (auto& [form, row] : forms) {
      std::ranges::stable_sort(row, {}, [](const PlacedLoop& loop) {
        return std::tuple(loop.ordinal, loop.line, loop.name->size());
      });
    }
  }
  return functions;
}

// How much speaks for two loops of one form being the same. Lines say little: a loop that is
// inserted takes the line of the next, as the next takes that of one that is deleted.
int LikenessOf(const PlacedLoop& earlier, const PlacedLoop& later, bool are_renumbered) {
  const bool has_same_name = *earlier.name == *later.name;
  const bool has_same_ii = earlier.marks.ii == later.marks.ii;
  int likeness = kLeastLikeness;
  if (earlier.marks.trip_count == later.marks.trip_count || (has_same_name && has_same_ii)) {
    likeness += 3;
  } else if (earlier.ordinal == later.ordinal && has_same_ii) {
    likeness += 2;
  }
  if (!are_renumbered && earlier.ordinal == later.ordinal) likeness += has_same_name ? 3 : 2;
  return likeness;
}

// At [i][j], the score of the best pairing in order of the first i earlier and j later loops.
std::vector<std::vector<int>> ScorePairings(const LoopRow& earlier, const LoopRow& later,
                                            bool are_renumbered) {
  std::vector best(earlier.size() + 1, std::vector<int>(later.size() + 1));
  for (size_t i = 0; i < earlier.size(); ++i) {
    for (size_t j = 0; j < later.size(); ++j) {
      const int paired = best[i][j] + LikenessOf(earlier[i], later[j], are_renumbered);
      best[i + 1][j + 1] = std::max({paired, best[i][j + 1], best[i + 1][j]});
    }
  }
  return best;
}

// Every pair that is part of some best pairing.
std::vector<LoopPair> PairsOfBestPairings(const LoopRow& earlier, const LoopRow& later) {
  const bool are_renumbered = earlier.back().ordinal != later.back().ordinal;
  const auto above = ScorePairings(earlier, later, are_renumbered);
  const auto below = ScorePairings({earlier.rbegin(), earlier.rend()},
                                   {later.rbegin(), later.rend()}, are_renumbered);
  std::vector<LoopPair> pairs;
  for (size_t i = 0; i < earlier.size(); ++i) {
    for (size_t j = 0; j < later.size(); ++j) {
      const int likeness = LikenessOf(earlier[i], later[j], are_renumbered);
      const int rest = above[i][j] + below[earlier.size() - 1 - i][later.size() - 1 - j];
      if (likeness + rest == above.back().back())
        pairs.push_back({&earlier[i], &later[j], likeness > kLeastLikeness});
    }
  }
  return pairs;
}

// Decides among the pairs that are possible.
void SettlePairs(const std::vector<LoopPair>& pairs, LoopMatch& match) {
  std::map<const PlacedLoop*, int> partners;
  for (const LoopPair& pair : pairs) {
    ++partners[pair.earlier];
    ++partners[pair.later];
  }
  std::set<const PlacedLoop*> paired;
  for (const auto& [earlier, later, has_evidence] : pairs) {
    const bool is_clear = has_evidence && partners[earlier] == 1 && partners[later] == 1;
    // To pair equal figures claims no change.
    if (!is_clear && earlier->marks != later->marks) continue;
    if (paired.contains(earlier) || paired.contains(later)) continue;
    paired.insert({earlier, later});
    match.later_names[*earlier->name] = *later->name;
  }
  std::map<const PlacedLoop*, double> lowest_ii;
  for (const auto& [earlier, later, has_evidence] : pairs) {
    if (paired.contains(later)) continue;
    const double ii = IiOf(*earlier);
    // New loops that are not pipelined are common, as around one that is.
    if (IiOf(*later) > ii && (later->marks.ii || !paired.contains(earlier)))
      match.may_be_worse.insert(*later->name);
    if (lowest_ii.contains(later) && lowest_ii[later] <= ii) continue;
    lowest_ii[later] = ii;
    match.possible_origins[*later->name] = *earlier->name;
  }
}

std::vector<const PlacedLoop*> AllLoopsOf(const LoopsByForm& function) {
  std::vector<const PlacedLoop*> loops;
  for (const auto& [form, row] : function) {
    for (const PlacedLoop& loop : row) loops.push_back(&loop);
  }
  return loops;
}

// A loop changes its form when it gets a label, or is flattened with another. So a loop without a
// pair may be any other such, or one that would else seem renamed and worse, if it has its figures.
void AddPairsAcrossForms(const std::vector<const PlacedLoop*>& earlier_loops,
                         const std::vector<const PlacedLoop*>& later_loops,
                         std::vector<LoopPair>& pairs) {
  std::set<const PlacedLoop*> placed;
  std::set<const PlacedLoop*> seem_worse;
  for (const auto& [earlier, later, has_evidence] : pairs) {
    placed.insert({earlier, later});
    if (*earlier->name != *later->name && IiOf(*later) > IiOf(*earlier)) seem_worse.insert(earlier);
  }
  for (const PlacedLoop* later : later_loops) {
    if (placed.contains(later)) continue;
    for (const PlacedLoop* earlier : earlier_loops) {
      if (!placed.contains(earlier) ||
          (seem_worse.contains(earlier) && earlier->marks == later->marks))
        pairs.push_back({earlier, later});
    }
  }
}

// A loop that seems worse and has other trips may be a neighbour that moved, if it has its figures.
void AddMovedLoops(const LoopRow& earlier_loops, std::vector<LoopPair>& pairs) {
  std::set<const PlacedLoop*> unchanged;
  std::set<const PlacedLoop*> unlike;
  for (const auto& [earlier, later, has_evidence] : pairs) {
    if (earlier->marks == later->marks) unchanged.insert(earlier);
    if (earlier->marks.trip_count != later->marks.trip_count && IiOf(*later) > IiOf(*earlier))
      unlike.insert(later);
  }
  for (const PlacedLoop* later : unlike) {
    for (const PlacedLoop& earlier : earlier_loops) {
      if (earlier.marks == later->marks && !unchanged.contains(&earlier))
        pairs.push_back({&earlier, later});
    }
  }
}

void MatchLoopsOfFunction(const LoopsByForm& earlier, const LoopsByForm& later, LoopMatch& match) {
  std::vector<LoopPair> pairs;
  for (const auto& [form, row] : earlier) {
    if (!later.contains(form)) continue;
    std::vector<LoopPair> of_form = PairsOfBestPairings(row, later.at(form));
    AddMovedLoops(row, of_form);
    pairs.insert(pairs.end(), of_form.begin(), of_form.end());
  }
  AddPairsAcrossForms(AllLoopsOf(earlier), AllLoopsOf(later), pairs);
  SettlePairs(pairs, match);
}

}  // namespace

LoopMatch MatchLoops(const MarkedLoops& earlier, const MarkedLoops& later) {
  LoopMatch match;
  const auto keep_name = [&](const std::string& name) {
    if (later.contains(name)) match.later_names[name] = name;
  };
  if (earlier == later) {
    std::ranges::for_each(std::views::keys(earlier), keep_name);
    return match;
  }
  const std::map<std::string, LoopsByForm> later_functions = LoopsByFunction(later);
  for (const auto& [name, function] : LoopsByFunction(earlier)) {
    const auto same = later_functions.find(name);
    if (same == later_functions.end()) continue;
    const std::vector<const PlacedLoop*> loops = AllLoopsOf(function);
    if (std::max(loops.size(), AllLoopsOf(same->second).size()) <= kMostLoopsAligned) {
      MatchLoopsOfFunction(function, same->second, match);
      continue;
    }
    for (const PlacedLoop* loop : loops) keep_name(*loop->name);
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
