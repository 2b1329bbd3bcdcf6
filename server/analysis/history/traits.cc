#include "server/analysis/history/traits.h"

#include <algorithm>

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include "base/text.h"

namespace fabscope::history {
namespace {

// `list` has spaces between its words.
bool IsAmong(std::string_view word, std::string_view list) {
  return !word.empty() && std::ranges::count(Split(list, ' '), word) > 0;
}

v1::Better BetterByName(std::string metric) {
  static const RE2 kHump("([a-z])([A-Z])");
  if (IsAmong(metric, "tile.traced_cycles tile.active_cycles cu.uncorrected_ms"))
    return v1::BETTER_NEITHER;
  RE2::GlobalReplace(&metric, kHump, R"(\1_\2)");
  const std::vector<std::string> words =
      absl::StrSplit(absl::StrReplaceAll(Lower(metric), {{"/", "_per_"}}), absl::ByAnyChar("._- "),
                     absl::SkipEmpty());
  const auto has = [&](std::string_view list) {
    return std::ranges::any_of(words, [&](const std::string& word) { return IsAmong(word, list); });
  };
  if (has("slack wns tns efficiency")) return v1::BETTER_HIGHER;
  const bool higher =
      has("fps throughput bandwidth speedup accuracy mhz mbps gbps gops gflops qps");
  const bool lower =
      has("ns us ms cycles time runtime elapsed latency duration stall errors loss power lut luts "
          "reg bram dsp uram");
  if (words.size() > 1 &&
      IsAmong(words.back(), "ns us ms s sec secs second seconds cycle cycles")) {
    // A bare `s` ends both `build_s` and `mb_s`.
    const bool may_be_rate = IsAmong(words.back(), "s sec");
    const std::string& before = words.rbegin()[1];
    if (before == "per" ||
        (may_be_rate &&
         IsAmong(before, "kb mb gb kib mib gib bytes ops img images samples frames")))
      return v1::BETTER_HIGHER;
    return may_be_rate && higher ? v1::BETTER_NEITHER : v1::BETTER_LOWER;
  }
  // A wrong guess would pass every regression, so conflicting words give none.
  return higher == lower ? v1::BETTER_NEITHER : higher ? v1::BETTER_HIGHER : v1::BETTER_LOWER;
}

// The whole text must match, and `*` stands for any part of it.
bool MatchesWhole(std::string_view text, std::string_view pattern) {
  const std::vector<std::string_view> parts = Split(pattern, '*');
  if (parts.size() == 1) return text == pattern;
  if (!text.starts_with(parts.front())) return false;
  size_t at = parts.front().size();
  for (size_t i = 1; i + 1 < parts.size(); ++i) {
    at = text.find(parts[i], at);
    if (at == std::string_view::npos) return false;
    at += parts[i].size();
  }
  return text.substr(at).ends_with(parts.back());
}

}  // namespace

v1::Effect Traits::EffectOf(double difference) const {
  if (better == v1::BETTER_NEITHER) return v1::EFFECT_NEUTRAL;
  return (difference > 0) == (better == v1::BETTER_LOWER) ? v1::EFFECT_REGRESSION
                                                          : v1::EFFECT_IMPROVEMENT;
}

Traits TraitsOf(const SeriesKey& key, const v1::Policy& policy) {
  const bool gated =
      key.source == v1::SOURCE_USER || IsAmong(key.metric,
                                               "device.active_ms kernel.total_ms cu.total_ms "
                                               "range.total_ms dpu.mean_ms tile.kernel_cycles");
  return WithSettings({BetterByName(key.metric), gated}, key, policy);
}

Traits WithSettings(Traits traits, const SeriesKey& key, const v1::Policy& policy) {
  for (const v1::MetricSetting& setting : policy.metrics()) {
    if (!MatchesWhole(key.metric, setting.metric()) ||
        (setting.has_subject() && !MatchesWhole(key.subject, setting.subject())))
      continue;
    if (setting.better() != v1::BETTER_UNSPECIFIED) traits.better = setting.better();
    if (setting.has_gated()) traits.gated = setting.gated();
    if (setting.has_min_effect_pct()) traits.min_effect = setting.min_effect_pct() / 100;
  }
  traits.gated = traits.gated && traits.better != v1::BETTER_NEITHER;
  return traits;
}

}  // namespace fabscope::history
