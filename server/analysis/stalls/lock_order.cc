// The program is an automaton. A pass forwards finds the states that each token can reach, and a
// pass backwards keeps those from which the rest follows. Sets of states recur, so each move
// between two sets is worked out once.
#include "server/analysis/stalls/lock_order.h"

#include <algorithm>
#include <bitset>
#include <map>
#include <span>
#include <unordered_map>

#include <absl/container/flat_hash_map.h>

namespace fabscope::stalls {
namespace {

using enum stored::v1::StepKind;
using LockTokens = std::span<const LockToken>;

// Two for each step.
constexpr size_t kMostStates = 1024;
// A program that needs more sets is too irregular to follow further.
constexpr size_t kMostStateSets = 5000;
// Without markers, a fault spoils a block of so many tokens and the one before.
constexpr size_t kLongestBlock = 64;

using States = std::bitset<kMostStates>;

// Which functions call event0() and event1(). The MLIR does not say.
using MarkedFunctions = std::vector<bool>;

// A function that is marked calls each once, or else any number of them, as in an inner loop.
enum class Marking : uint8_t { kNone, kPairs, kLoose };

Marking MarkingOf(LockTokens tokens) {
  int64_t markers = 0;
  int64_t pairs = 0;
  LockToken::Kind last = LockToken::kEvent1;
  for (const LockToken& token : tokens) {
    if (token.kind < LockToken::kEvent0) continue;
    ++markers;
    pairs += last == LockToken::kEvent0 && token.kind == LockToken::kEvent1 ? 1 : 0;
    last = token.kind;
  }
  if (markers == 0) return Marking::kNone;
  return 3 * pairs > markers ? Marking::kPairs : Marking::kLoose;
}

// State 2N is step N. State 2N+1 is the event1() of a marked call.
class Automaton {
 public:
  Automaton(const stored::v1::CoreProgram& program, const MarkedFunctions& marked, Marking marking)
      : program_(program),
        marked_(marked),
        marking_(marking),
        next_(2 * static_cast<size_t>(program.steps_size())) {
    for (int step = 0; step < program.steps_size(); ++step) {
      if (!Shows(step)) continue;
      const size_t state = 2 * static_cast<size_t>(step);
      const bool is_call = program.steps(step).kind() == STEP_KIND_CALL;
      const bool has_pair = is_call && marking == Marking::kPairs;
      next_[has_pair ? state + 1 : state] = StatesAfter(step);
      if (is_call) next_[state].set(has_pair ? state + 1 : state);
      all_.set(state);
      all_.set(state + 1, has_pair);
    }
  }

  size_t size() const { return next_.size(); }
  const States& all() const { return all_; }
  const States& next(size_t state) const { return next_[state]; }

  bool Takes(size_t state, const LockToken& token) const {
    const stored::v1::CoreStep& step = program_.steps(static_cast<int>(state / 2));
    switch (step.kind()) {
      case STEP_KIND_ACQUIRE:
        return token.kind <= LockToken::kAcquire && (token.port < 0 || token.port == step.port());
      case STEP_KIND_RELEASE:
        return token.kind == LockToken::kAnyLock || token.kind == LockToken::kRelease;
      case STEP_KIND_CALL:
        if (marking_ == Marking::kLoose) return token.kind >= LockToken::kEvent0;
        return token.kind == (state % 2 == 0 ? LockToken::kEvent0 : LockToken::kEvent1);
      default:
        return token.kind ==
               (step.kind() == STEP_KIND_EVENT0 ? LockToken::kEvent0 : LockToken::kEvent1);
    }
  }

 private:
  bool Shows(int index) const {
    const stored::v1::CoreStep& step = program_.steps(index);
    if (step.kind() == STEP_KIND_ACQUIRE || step.kind() == STEP_KIND_RELEASE) return true;
    if (step.kind() == STEP_KIND_UNSPECIFIED || marking_ == Marking::kNone) return false;
    return step.kind() != STEP_KIND_CALL || marked_[step.function()];
  }

  States StatesAfter(int step) const {
    States after;
    std::vector<bool> seen(program_.steps_size());
    for (std::vector<int> open = {step}; !open.empty();) {
      const stored::v1::CoreStep& from = program_.steps(open.back());
      open.pop_back();
      for (const int next : from.next()) {
        if (Shows(next)) {
          after.set(2 * static_cast<size_t>(next));
        } else if (!seen[next]) {
          open.push_back(next);
        }
        seen[next] = true;
      }
    }
    return after;
  }

  const stored::v1::CoreProgram& program_;
  const MarkedFunctions& marked_;
  Marking marking_;
  std::vector<States> next_;
  States all_;
};

bool AreAlike(const stored::v1::CoreStep& a, const stored::v1::CoreStep& b) {
  return a.kind() == b.kind() && a.port() == b.port() && a.function() == b.function() &&
         (a.kind() != STEP_KIND_RELEASE || a.objects() == b.objects());
}

class LockMatcher {
 public:
  LockMatcher(const stored::v1::CoreProgram& program, const MarkedFunctions& marked,
              Marking marking, LockTokens tokens)
      : program_(program),
        automaton_(program, marked, marking),
        marking_(marking),
        tokens_(tokens),
        sets_of_tokens_(tokens.size()),
        fit_{std::vector<int32_t>(tokens.size(), -1)} {
    // kNoState and kAnyState.
    sets_.assign(2, {});
    ids_[States()] = kNoState;
  }

  // Blocks that follow from one another make a stretch. Where one does not, events were lost, and
  // it counts only if it fits by itself from one kernel's end to the next one's start.
  LockFit Match() {
    size_t stretch = 0;
    size_t last_block = 0;
    for (size_t start = 0, end = 0; start < tokens_.size();
         last_block = std::exchange(start, end)) {
      end = EndOfBlock(start);
      const bool is_anchored =
          start == 0 || marking_ != Marking::kPairs || tokens_[start].kind == LockToken::kEvent1;
      if (stretch < start && GoForwards(sets_of_tokens_[start - 1], start, end)) continue;
      if (stretch < start) {
        const bool is_closed =
            marking_ == Marking::kPairs && tokens_[start - 1].kind == LockToken::kEvent0;
        GoBackwards(stretch, is_closed ? start : last_block);
        fit_.unfit += is_closed ? 0 : static_cast<int64_t>(start - last_block);
        ++restarts_;
      }
      stretch = is_anchored && GoForwards(kAnyState, start, end) ? start : end;
      fit_.unfit += static_cast<int64_t>(stretch - start);
    }
    GoBackwards(stretch, tokens_.size());
    return std::move(fit_);
  }

  int64_t restarts() const { return restarts_; }

 private:
  using SetId = int32_t;
  static constexpr SetId kNoState = 0;
  static constexpr SetId kAnyState = 1;

  struct StateSet {
    States states;
    // As in LockFit.
    int32_t step = -1;
  };

  // It ends after an event0(), or before an event1().
  size_t EndOfBlock(size_t start) const {
    size_t end = start + 1;
    const auto is_at_marker = [&] {
      return marking_ == Marking::kPairs && (tokens_[end - 1].kind == LockToken::kEvent0 ||
                                             tokens_[end].kind == LockToken::kEvent1);
    };
    while (end < tokens_.size() && end - start < kLongestBlock && !is_at_marker()) ++end;
    return end;
  }

  SetId IdOf(const States& states) {
    if (const auto known = ids_.find(states); known != ids_.end()) return known->second;
    if (sets_.size() >= kMostStateSets) return kNoState;
    StateSet& set = sets_.emplace_back(StateSet{states});
    bool agree = true;
    for (size_t state = 0; state < automaton_.size(); ++state) {
      if (!states[state]) continue;
      const auto step = static_cast<int32_t>(state / 2);
      agree = agree && (set.step < 0 || AreAlike(program_.steps(set.step), program_.steps(step)));
      set.step = step;
    }
    if (!agree) set.step = -1;
    return ids_[states] = static_cast<SetId>(sets_.size() - 1);
  }

  SetId After(SetId from, const LockToken& token) {
    const auto [move, is_new] = forwards_.try_emplace(std::tuple(from, token.kind, token.port));
    if (!is_new) return move->second;
    States reached = from == kAnyState ? automaton_.all() : States();
    for (size_t state = 0; state < automaton_.size(); ++state) {
      if (sets_[from].states[state]) reached |= automaton_.next(state);
    }
    for (size_t state = 0; state < automaton_.size(); ++state)
      reached[state] = reached[state] && automaton_.Takes(state, token);
    return move->second = IdOf(reached);
  }

  // Those of `reached` that lead on to any of `later`.
  SetId Before(SetId reached, SetId later) {
    const auto [move, is_new] = backwards_.try_emplace(std::pair(reached, later));
    if (!is_new) return move->second;
    States kept = sets_[reached].states;
    for (size_t state = 0; state < automaton_.size(); ++state)
      kept[state] = kept[state] && (automaton_.next(state) & sets_[later].states).any();
    return move->second = IdOf(kept);
  }

  bool GoForwards(SetId from, size_t start, size_t end) {
    for (size_t i = start; i < end && from != kNoState; ++i) {
      from = After(from, tokens_[i]);
      sets_of_tokens_[i] = from;
    }
    return from != kNoState;
  }

  void GoBackwards(size_t start, size_t end) {
    SetId later = kNoState;
    for (size_t i = end; i-- > start;) {
      later = i + 1 == end ? sets_of_tokens_[i] : Before(sets_of_tokens_[i], later);
      fit_.steps[i] = sets_[later].step;
    }
  }

  const stored::v1::CoreProgram& program_;
  Automaton automaton_;
  Marking marking_;
  LockTokens tokens_;
  std::vector<SetId> sets_of_tokens_;
  LockFit fit_;
  int64_t restarts_ = 0;
  std::vector<StateSet> sets_;
  std::unordered_map<States, SetId> ids_;
  absl::flat_hash_map<std::tuple<SetId, LockToken::Kind, int32_t>, SetId> forwards_;
  absl::flat_hash_map<std::pair<SetId, SetId>, SetId> backwards_;
};

// Every choice among a few functions. Of more: none, all, and each with one exception.
std::vector<MarkedFunctions> ChoicesOfMarks(size_t functions) {
  constexpr size_t kFewFunctions = 5;
  constexpr size_t kMostExceptions = 16;
  std::vector<MarkedFunctions> choices;
  for (size_t bits = 0; functions <= kFewFunctions && bits < size_t{1} << functions; ++bits) {
    MarkedFunctions& marked = choices.emplace_back(functions);
    for (size_t i = 0; i < functions; ++i) marked[i] = (bits >> i & 1) != 0;
  }
  if (!choices.empty()) return choices;
  for (const bool rule : {false, true}) {
    choices.emplace_back(functions, rule);
    for (size_t i = 0; i < std::min(functions, kMostExceptions); ++i)
      choices.emplace_back(functions, rule)[i] = !rule;
  }
  return choices;
}

// Those that fit the start of the trace best.
std::vector<MarkedFunctions> BestChoices(const stored::v1::CoreProgram& program, Marking marking,
                                         LockTokens tokens) {
  constexpr size_t kSample = 2000;
  if (marking == Marking::kNone) return {MarkedFunctions(program.functions_size())};
  std::map<int64_t, std::vector<MarkedFunctions>> by_faults;
  for (const MarkedFunctions& marked : ChoicesOfMarks(program.functions_size())) {
    LockMatcher matcher(program, marked, marking, tokens.first(std::min(tokens.size(), kSample)));
    const int64_t unfit = matcher.Match().unfit;
    by_faults[unfit + matcher.restarts()].push_back(marked);
  }
  return by_faults.begin()->second;
}

}  // namespace

LockFit FitToProgram(const stored::v1::CoreProgram& program, const std::vector<LockToken>& tokens) {
  if (program.steps().empty() || 2 * static_cast<size_t>(program.steps_size()) > kMostStates)
    return {std::vector<int32_t>(tokens.size(), -1)};
  const Marking marking = MarkingOf(tokens);
  std::optional<LockFit> agreed;
  for (const MarkedFunctions& marked : BestChoices(program, marking, tokens)) {
    const LockFit fit = LockMatcher(program, marked, marking, tokens).Match();
    if (!agreed) agreed = fit;
    for (size_t i = 0; i < tokens.size(); ++i) {
      int32_t& step = agreed->steps[i];
      if (step >= 0 &&
          (fit.steps[i] < 0 || !AreAlike(program.steps(step), program.steps(fit.steps[i]))))
        step = -1;
    }
  }
  return *std::move(agreed);
}

}  // namespace fabscope::stalls
