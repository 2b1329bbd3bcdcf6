// The sentences that open a diff.
#pragma once

#include <cmath>

#include "server/analysis/diff/evidence.h"

namespace fabscope::diff {

// A finding, and the time that it is about, by which findings of one topic are ranked.
struct WeighedFinding {
  v1::Finding finding;
  double weight = 0;
};

// Reads the diff's counts, track matches and tables.
void AddFindings(const Evidence& evidence, v1::Diff& diff);

// A finding for each kernel that ran, by the best figures that both runs have, the gravest first.
// Findings on queueing follow.
std::vector<WeighedFinding> JudgeKernels(const Evidence& evidence);

v1::Finding MakeFinding(std::string_view topic, std::string_view subject, v1::Effect effect,
                        std::string text);

// A longer time is a regression.
v1::Effect EffectOfTime(const Change& time);

// "from 1.20 ms to 3 ms".
std::string FromTo(const Change& time, v1::TimeUnit unit = v1::TIME_UNIT_NANOSECONDS);
// "+1.80 ms".
std::string Difference(const Change& time, v1::TimeUnit unit = v1::TIME_UNIT_NANOSECONDS);
// "2.50 times as long", "12 % longer" or "34 % less time".
std::string HowMuchLonger(const Change& time);
// "1,000 more times (from 1,000 to 2,000)".
std::string HowMuchOftener(const Change& count);

}  // namespace fabscope::diff
