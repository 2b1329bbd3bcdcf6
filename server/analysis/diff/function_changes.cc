#include "server/analysis/diff/function_changes.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include "server/analysis/diff/phrases.h"
#include "server/analysis/functions/functions.h"
#include "server/analysis/trace/cores.h"
#include "server/model/tile_group.h"

namespace fabscope::diff {
namespace {

constexpr size_t kMaxFunctionFindings = 3;
// Of the shorter profile.
constexpr double kLeastShareToMention = 0.01;

// Samples fall at random, so a count of n is uncertain by the root of n. Cycles are exact.
Change ChangeOfTime(const Both<const CallProfile*>& profiles, Both<double> times) {
  double variance = 0;
  for (const Side side : kSides) {
    if (!HasTimes(*profiles[side])) return {};
    const auto rate = static_cast<double>(profiles[side]->about().samples_per_second());
    if (rate > 0) variance += std::max(times[side], 1e9 / rate) * 1e9 / rate;
  }
  return Change::OfFigure(times, variance > 0 ? kOverallRatio : kSupportedRatio,
                          3 * std::sqrt(variance));
}

void CompareProfiles(const DiffPlan& plan, const Both<const CallProfile*>& profiles,
                     const v1::SpanFilter& filter, std::vector<FunctionChange>& changes) {
  absl::flat_hash_map<std::string, Both<const CallProfile::Function*>> by_name;
  for (const Side side : kSides) {
    for (const CallProfile::Function& function : profiles[side]->functions())
      by_name[plan.vocabulary.Common(side, function.name())][side] = &function;
  }
  const v1::FunctionProfile& about = profiles[kCandidate]->about();
  const FunctionChange whole{
      .tile = about.has_samples() ? "" : about.name(),
      .unit = about.unit(),
      .self = ChangeOfTime(profiles, {profiles[kBase]->about().total_time(), about.total_time()})};
  changes.push_back(whole);
  for (const auto& [name, functions] : by_name) {
    if (!MatchesAny(name, filter.names())) continue;
    Both<double> calls{};
    Both<double> self{};
    Both<double> total{};
    for (const Side side : kSides) {
      if (functions[side] == nullptr) continue;
      calls[side] = static_cast<double>(functions[side]->calls());
      self[side] = functions[side]->self_time();
      total[side] = self[side] + functions[side]->child_time();
    }
    const double shorter = std::min(whole.self.values[kBase], whole.self.values[kCandidate]);
    FunctionChange change{whole.tile,
                          name,
                          whole.unit,
                          calls == Both<double>{} ? Change() : Change::OfCount(calls),
                          ChangeOfTime(profiles, self),
                          ChangeOfTime(profiles, total)};
    change.matters = std::abs(change.self.difference()) >= kLeastShareToMention * shorter;
    changes.push_back(std::move(change));
  }
}

v1::Finding JudgeFunction(const FunctionChange& function) {
  std::string subject = function.name.empty() ? "The profile" : function.name;
  if (!function.tile.empty()) subject += " on tile " + function.tile;
  const Change& self = function.self;
  std::string text;
  v1::Effect effect = self.changed ? EffectOfTime(self) : v1::EFFECT_NEUTRAL;
  if (!self.changed) {
    text = fmt::format("{} is called {}.", subject, HowMuchOftener(function.calls));
  } else if (function.name.empty()) {
    text = fmt::format("{} went {}.", subject, FromTo(self, function.unit));
  } else {
    text = fmt::format("The self time of {} went {} ({})", subject, FromTo(self, function.unit),
                       Difference(self, function.unit));
    const Change each = self.Per(function.calls, kOverallRatio);
    if (function.calls.changed) text += ", and it is called " + HowMuchOftener(function.calls);
    if (function.calls.changed && std::isfinite(each.difference()) && !each.changed) {
      text += ", at the same cost each";
      effect = v1::EFFECT_NEUTRAL;
    }
    text += ".";
  }
  return MakeFinding("function", function.name, effect, text);
}

}  // namespace

std::vector<FunctionChange> CompareFunctions(const DiffPlan& plan, const v1::SpanFilter& filter) {
  std::map<std::string, Both<const CallProfile*>> pairs;
  for (const Side side : kSides) {
    for (const CallProfile& profile : plan.profile(side).call_profiles()) {
      const v1::FunctionProfile& about = profile.about();
      pairs[about.has_samples() ? "" : plan.vocabulary.Common(side, TileGroup(about.name()))]
           [side] = &profile;
    }
  }
  std::vector<FunctionChange> changes;
  for (const auto& [key, profiles] : pairs) {
    if (profiles[kBase] != nullptr && profiles[kCandidate] != nullptr)
      CompareProfiles(plan, profiles, filter, changes);
  }
  const auto size_of = [](const Change& change) {
    return change.is_known() ? std::abs(change.difference()) : 0;
  };
  std::ranges::sort(changes, {}, [&](const FunctionChange& change) {
    return std::tuple(!change.self.changed, !change.calls.changed && !change.self.changed,
                      -size_of(change.self), -size_of(change.calls), std::string_view(change.tile),
                      std::string_view(change.name));
  });
  return changes;
}

std::vector<v1::Finding> JudgeFunctions(const Evidence& evidence) {
  std::vector<v1::Finding> findings;
  std::optional<v1::Finding> whole;
  for (const FunctionChange& function : evidence.functions) {
    if (function.name.empty()) {
      if (!whole && function.self.changed && !evidence.is_filtered) whole = JudgeFunction(function);
    } else if (findings.size() < kMaxFunctionFindings &&
               (function.self.changed ? function.matters || evidence.is_filtered
                                      : function.calls.Exceeds(kSupportedRatio))) {
      findings.push_back(JudgeFunction(function));
    }
  }
  if (whole) findings.push_back(*std::move(whole));
  return findings;
}

}  // namespace fabscope::diff
