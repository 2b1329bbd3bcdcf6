// Judges figures, and lets pass what somebody has accepted.
#pragma once

#include <span>
#include <vector>

#include "server/analysis/history/check.h"

namespace fabscope::history {

struct FigureRules {
  const v1::Policy& policy;
  double false_alarms = 0;
};

// A failed figure is accepted if an accepted run failed by it too, did the same work and was as
// bad, to within the figure's own margin, or if both lack the figure.
std::vector<v1::CheckResult> JudgeWithAcceptances(const RunHistory& candidates,
                                                  const RunHistory& baseline,
                                                  std::span<const AcceptedRun> accepted,
                                                  const FigureRules& rules);

// A merge that passes as accepted is marked so in the baseline, and its acceptance is used up.
void StartLevelsAtMerges(CheckedRuns& runs, const FigureRules& rules);

}  // namespace fabscope::history
