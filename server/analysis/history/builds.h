// What is particular to a build's figures in a history and a check.
#pragma once

#include <span>

#include "server/analysis/history/check.h"

namespace fabscope::history {

// Gives each loop that an edit renamed its newest name in all runs. The parts are oldest first.
void FollowRenamedLoops(std::span<RunHistory* const> parts);

// By run, the stage that a series' figures are of. Empty if the metric has none, or the history
// lacks it.
std::map<size_t, double> StagesOf(const RunHistory& history, const SeriesKey& key);

// Takes from the baseline the figures of another stage than the candidate's. Returns a note for
// each kind of report that lost all of them.
std::vector<std::string> DropUnlikeStages(CheckedRuns& runs);

// A build that misses timing fails whatever its baseline did, and one without constraints has no
// verdict.
void JudgeTiming(const RunHistory& candidates, const v1::Policy& policy,
                 std::vector<v1::CheckResult>& results);

}  // namespace fabscope::history
