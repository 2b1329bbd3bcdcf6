#include "server/analysis/history/excuses.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "base/paths.h"
#include "present/history_text.h"
#include "server/analysis/history/tolerance.h"
#include "server/analysis/history/vanished.h"

namespace fabscope::history {
namespace {

// For a figure that failed by its work, and so has no limit.
constexpr double kMarginWithoutLimit = 0.1;

bool IsAsAccepted(const Probe& probe, const v1::CheckResult& result) {
  if (probe.baseline.empty() || probe.candidates.empty()) return false;
  double value = BetterMedian(probe.candidates, probe.traits.better);
  double accepted = probe.baseline.back();
  if (probe.calls && probe.calls->differ()) {
    // One run cannot show that counts vary, but the baseline can.
    if (result.has_work()) return false;
    value /= probe.calls->candidate;
    accepted /= probe.calls->baseline;
  }
  const double margin = !result.has_limit()      ? kMarginWithoutLimit
                        : result.baseline() == 0 ? 0
                                                 : std::abs(result.limit() / result.baseline() - 1);
  return probe.traits.EffectOf(value - accepted) != v1::EFFECT_REGRESSION ||
         std::abs(value - accepted) <= margin * std::abs(accepted);
}

std::vector<v1::CheckResult> JudgeFigures(const RunHistory& candidates, const RunHistory& baseline,
                                          const FigureRules& rules) {
  std::vector<v1::CheckResult> results =
      JudgeProbes(GatherProbes(candidates, baseline, rules.policy), rules.false_alarms);
  for (const VanishedFigure& figure : FindVanished(candidates, baseline)) {
    if (TraitsOf(figure.key, rules.policy).gated) results.push_back(JudgeVanished(figure));
  }
  return results;
}

bool HasOutcome(const std::vector<v1::CheckResult>& results, v1::CheckOutcome outcome) {
  return std::ranges::count(results, outcome, &v1::CheckResult::outcome) > 0;
}

// Where the baseline has moved on since, the accepted run may be worse than it in figures that
// nobody was asked about. Nothing if that is not so, or cannot be told.
std::optional<std::set<std::string>> FiguresAccepted(const AcceptedRun& accepted,
                                                     const RunHistory& baseline,
                                                     const FigureRules& rules) {
  const size_t earlier = accepted.place.earlier_runs;
  if (earlier == 0 || earlier >= baseline.runs.size()) return std::nullopt;
  std::set<std::string> names;
  for (const v1::CheckResult& result :
       JudgeFigures(accepted.figures, baseline.Part(0, earlier), rules)) {
    if (result.outcome() == v1::CHECK_OUTCOME_FAILED) names.insert(result.name());
  }
  return names;
}

void Excuse(const RunHistory& candidates, const RunHistory& baseline, const AcceptedRun& accepted,
            const FigureRules& rules, std::vector<v1::CheckResult>& results) {
  const std::optional<std::set<std::string>> meant = FiguresAccepted(accepted, baseline, rules);
  std::map<std::string, Probe> probes;
  for (Probe& probe : GatherProbes(candidates, accepted.figures, rules.policy))
    probes[FigureName(probe.key.metric, probe.key.subject)] = std::move(probe);
  for (v1::CheckResult& result : results) {
    if (result.outcome() != v1::CHECK_OUTCOME_FAILED || (meant && !meant->contains(result.name())))
      continue;
    const bool is_covered =
        result.has_value()
            ? IsAsAccepted(probes[result.name()], result)
            : !HasFigure(accepted.figures, {result.metric(), result.subject(), result.source()});
    if (!is_covered) continue;
    result.set_outcome(v1::CHECK_OUTCOME_ACCEPTED);
    result.set_detail(
        fmt::format("as accepted in {}", BaseName(accepted.figures.runs.back().name())));
  }
}

}  // namespace

std::vector<v1::CheckResult> JudgeWithAcceptances(const RunHistory& candidates,
                                                  const RunHistory& baseline,
                                                  std::span<const AcceptedRun> accepted,
                                                  const FigureRules& rules) {
  std::vector<v1::CheckResult> results = JudgeFigures(candidates, baseline, rules);
  for (const AcceptedRun& run : accepted) {
    if (HasOutcome(results, v1::CHECK_OUTCOME_FAILED))
      Excuse(candidates, baseline, run, rules, results);
  }
  return results;
}

void StartLevelsAtMerges(CheckedRuns& runs, const FigureRules& rules) {
  std::set<std::pair<size_t, size_t>> merges;
  for (size_t i = 0; i < runs.accepted.size(); ++i) {
    for (const size_t merge : runs.accepted[i].place.merges) merges.emplace(merge, i);
  }
  std::set<size_t, std::greater<>> used_up;
  for (const auto& [merge, i] : merges) {
    if (used_up.contains(i)) continue;
    const std::vector<v1::CheckResult> results = JudgeWithAcceptances(
        runs.baseline.Part(merge, 1), runs.baseline.Part(0, merge), {&runs.accepted[i], 1}, rules);
    if (HasOutcome(results, v1::CHECK_OUTCOME_FAILED) ||
        !HasOutcome(results, v1::CHECK_OUTCOME_ACCEPTED))
      continue;
    runs.baseline.runs[merge].set_review(v1::REVIEW_ACCEPTED);
    used_up.insert(i);
  }
  for (const size_t i : used_up)
    runs.accepted.erase(runs.accepted.begin() + static_cast<ptrdiff_t>(i));
}

}  // namespace fabscope::history
