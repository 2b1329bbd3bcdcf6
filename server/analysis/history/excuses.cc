#include "server/analysis/history/excuses.h"

#include <cmath>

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

}  // namespace

void Excuse(const RunHistory& candidates, const RunHistory& accepted, const v1::Policy& policy,
            std::vector<v1::CheckResult>& results) {
  std::map<std::string, Probe> probes;
  for (Probe& probe : GatherProbes(candidates, accepted, policy))
    probes[FigureName(probe.key.metric, probe.key.subject)] = std::move(probe);
  for (v1::CheckResult& result : results) {
    if (result.outcome() != v1::CHECK_OUTCOME_FAILED) continue;
    const bool is_covered =
        result.has_value()
            ? IsAsAccepted(probes[result.name()], result)
            : !HasFigure(accepted, {result.metric(), result.subject(), result.source()});
    if (!is_covered) continue;
    result.set_outcome(v1::CHECK_OUTCOME_ACCEPTED);
    result.set_detail(fmt::format("as accepted in {}", BaseName(accepted.runs.back().name())));
  }
}

}  // namespace fabscope::history
