#include "server/analysis/diff/phrases.h"

#include <fmt/core.h>

#include "present/figures.h"

namespace fabscope::diff {

v1::Finding MakeFinding(std::string_view topic, std::string_view subject, v1::Effect effect,
                        std::string text) {
  v1::Finding finding;
  finding.set_topic(std::string(topic));
  finding.set_subject(std::string(subject));
  finding.set_effect(effect);
  finding.set_text(std::move(text));
  return finding;
}

v1::Effect EffectOfTime(const Change& time) {
  return time.difference() > 0 ? v1::EFFECT_REGRESSION : v1::EFFECT_IMPROVEMENT;
}

std::string FromTo(const Change& time, v1::TimeUnit unit) {
  return fmt::format("from {} to {}", DurationText(time.values[kBase], unit),
                     DurationText(time.values[kCandidate], unit));
}

std::string Difference(const Change& time, v1::TimeUnit unit) {
  return (time.difference() < 0 ? "" : "+") + DurationText(time.difference(), unit);
}

std::string HowMuchLonger(const Change& time) {
  const double ratio = time.values[kCandidate] / time.values[kBase];
  if (!std::isfinite(ratio)) return "longer";
  if (ratio >= 2) return Rounded(ratio) + " times as long";
  // Rounding must not make it all of the time.
  if (ratio < 1) return fmt::format("{:.{}f} % less time", 100 * (1 - ratio), ratio < 0.05 ? 1 : 0);
  return fmt::format("{:.0f} % longer", 100 * (ratio - 1));
}

std::string LevelsClause(const LevelRange& levels, v1::TimeUnit unit) {
  return fmt::format(
      "the time moves between the same levels within each run, {}, so this may be chance; repeat "
      "the runs",
      FromTo({{levels.lowest, levels.highest}}, unit));
}

std::string HowMuchOftener(const Change& count) {
  const double by = std::abs(count.difference());
  return fmt::format("{} {} {} (from {} to {})", Rounded(by),
                     count.difference() > 0 ? "more" : "fewer", by == 1 ? "time" : "times",
                     Rounded(count.values[kBase]), Rounded(count.values[kCandidate]));
}

std::string CountFromTo(const Change& change, std::string_view unit) {
  const auto text = [](double count) {
    return count == std::floor(count) && std::abs(count) < 1e15 ? Grouped(std::llround(count))
                                                                : Rounded(count);
  };
  const double pct = 100 * change.difference() / change.values[kBase];
  return fmt::format("from {} to {}{}{}", text(change.values[kBase]),
                     text(change.values[kCandidate]), unit,
                     std::isfinite(pct) ? fmt::format(" ({:+.0f} %)", pct) : "");
}

}  // namespace fabscope::diff
