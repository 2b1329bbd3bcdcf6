// What is particular to a build's figures in a history and a check.
#pragma once

#include <span>

#include "server/analysis/history/check.h"

namespace fabscope::history {

// By run, the stage that a series' figures are of. Empty if the metric has none, or the history
// lacks it.
std::map<size_t, double> StagesOf(const RunHistory& history, const SeriesKey& key);

// Keeps the figures of the newest run's stage. Returns a note if there were others.
std::string KeepNewestStage(const RunHistory& stages, RunHistory& figures);

// Takes from the baseline the figures of another stage than the candidate's. Returns a note for
// each kind of report that lost all of them.
std::vector<std::string> DropUnlikeStages(CheckedRuns& runs);

struct AcceptedBuild {
  // Of that one run.
  RunHistory figures;
  // The index of the last run of the baseline that is it or may be its merge. SIZE_MAX if none is.
  size_t last_place = SIZE_MAX;
};

// All runs that a person accepted, on either side or beside them.
std::vector<AcceptedBuild> AcceptedBuildsOf(const CheckedRuns& runs);

// A build that misses timing or fails its co-simulation fails whatever its baseline did, as does
// the first whose clock is lowered. One without constraints has no verdict.
void JudgeSoundness(const CheckedRuns& runs, std::span<const AcceptedBuild> accepted,
                    const v1::Policy& policy, std::vector<v1::CheckResult>& results);

// Whether a build may lack a gated figure that its baseline has.
bool MayVanish(const SeriesKey& key, const RunHistory& candidates);

}  // namespace fabscope::history
