// How far a figure may lie from its baseline. docs/reference/check.md describes both methods.
#pragma once

#include "fabscope/v1/check.pb.h"
#include "server/analysis/history/noise.h"

namespace fabscope::history {

// Of an even number of values, the better of the middle two.
double BetterMedian(std::vector<double> values, v1::Better better);

// A result that names the figure, and has no outcome yet.
v1::CheckResult ResultOnFigure(const SeriesKey& key);

// One result for each. The chance of any false failure among them is at most about `false_alarms`.
std::vector<v1::CheckResult> JudgeProbes(const std::vector<Probe>& probes, double false_alarms);

}  // namespace fabscope::history
