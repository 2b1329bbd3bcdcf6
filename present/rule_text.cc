#include "present/rule_text.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/enum_words.h"
#include "base/text.h"
#include "present/figures.h"

namespace fabscope {

namespace {

// A unit that is a word, such as "ports", is singular after 1.
std::string WithUnit(const std::string& number, std::string_view unit) {
  const bool is_word = unit.size() > 3 && !Contains(unit, "/");
  if (number == "1" && is_word) ConsumeSuffix(unit, "s");
  return unit.empty() ? number : fmt::format("{} {}", number, unit);
}

}  // namespace

std::string FigureText(double figure, const std::string& unit) {
  // One digit more than elsewhere, as a threshold such as 4.096 has.
  const std::string number = figure < 1000 ? fmt::format("{:.4g}", figure) : Rounded(figure);
  return WithUnit(number, unit);
}

std::string ConditionText(v1::Operator met_if, double threshold, const std::string& unit) {
  return PhraseOf(met_if) + " " + WithUnit(fmt::format("{}", threshold), unit);
}

std::string ShortfallText(double figure, v1::Operator met_if, double threshold,
                          const std::string& unit) {
  if (unit.empty()) return "";
  std::string text = FigureText(figure, unit);
  if (text != FigureText(threshold, unit))
    return fmt::format("{}, should be {}", text, ConditionText(met_if, threshold, unit));
  const bool wants_more = met_if == v1::OPERATOR_ABOVE || met_if == v1::OPERATOR_AT_LEAST;
  if (figure != threshold)
    return fmt::format("just {} the limit of {}", wants_more ? "under" : "over", text);
  return figure == 0 ? text : fmt::format("right at the limit of {}", text);
}

std::string ItemOf(const v1::RuleResult& result) {
  return result.cause().empty() ? result.rule() : result.cause();
}

std::string RuleText(const v1::Rule& rule) {
  const bool is_changed = rule.threshold() != rule.default_threshold();
  return fmt::format("{}: {}\nMet if {}{}.{}\n\n{}\n\nFix: {}\n", rule.id(), rule.title(),
                     rule.condition(),
                     is_changed ? fmt::format(" (by default {})", rule.default_threshold()) : "",
                     rule.muted() ? " Muted." : "", rule.explanation(), rule.fix());
}

}  // namespace fabscope
