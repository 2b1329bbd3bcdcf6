// The parts that findings are made of.
#pragma once

#include <string>
#include <string_view>

#include "fabscope/v1/diff.pb.h"
#include "server/analysis/diff/change.h"
#include "server/analysis/diff/levels.h"

namespace fabscope::diff {

// A finding, and the time that it is about, by which findings of one topic are ranked.
struct WeighedFinding {
  v1::Finding finding;
  double weight = 0;
};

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
// "it moves between levels from 1 ms to 2 ms within both runs, ...".
std::string LevelsClause(const LevelRange& levels, v1::TimeUnit unit = v1::TIME_UNIT_NANOSECONDS);

// "1,000 more times (from 1,000 to 2,000)".
std::string HowMuchOftener(const Change& count);

// "from 100 to 20 (-80 %)".
std::string CountFromTo(const Change& change, std::string_view unit = "");

}  // namespace fabscope::diff
