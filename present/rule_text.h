// Guidance rules in words.
#pragma once

#include <string>

#include "fabscope/v1/guidance.pb.h"

namespace fabscope {

// "0.004 KB".
std::string FigureText(double figure, const std::string& unit);

// "above 0.512 KB".
std::string ConditionText(v1::Operator met_if, double threshold, const std::string& unit);

// All about a rule, in lines.
std::string RuleText(const v1::Rule& rule);

// "17 %, should be below 10 %", of a figure that misses its threshold. Empty without a unit, where
// a figure only says yes or no.
std::string ShortfallText(double figure, v1::Operator met_if, double threshold,
                          const std::string& unit);

// The same for all results that make one item of advice.
std::string ItemOf(const v1::RuleResult& result);

}  // namespace fabscope
