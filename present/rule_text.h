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

}  // namespace fabscope
