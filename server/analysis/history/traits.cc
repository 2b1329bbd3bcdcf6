#include "server/analysis/history/traits.h"

#include <algorithm>

#include <absl/strings/str_split.h>

#include "base/text.h"

namespace fabscope::history {
namespace {

// `list` has spaces between its words.
bool IsAmong(std::string_view word, std::string_view list) {
  return !word.empty() && std::ranges::count(Split(list, ' '), word) > 0;
}

v1::Better BetterByName(const std::string& metric) {
  static constexpr std::string_view kTimes = "ns us ms s sec secs second seconds cycle cycles";
  if (IsAmong(metric, "tile.traced_cycles tile.active_cycles cu.recorded_ms"))
    return v1::BETTER_NEITHER;
  const std::vector<std::string> words =
      absl::StrSplit(Lower(metric), absl::ByAnyChar("._- /"), absl::SkipEmpty());
  const auto has = [&](std::string_view list) {
    return std::ranges::any_of(words, [&](const std::string& word) { return IsAmong(word, list); });
  };
  // The unit comes last and says most: `throughput_test_ms` is a time.
  if (!words.empty() && IsAmong(words.back(), kTimes)) {
    const bool is_rate =
        words.size() > 1 && (IsAmong(words.rbegin()[1], "per kb mb gb") ||
                             metric[metric.size() - words.back().size() - 1] == '/');
    return is_rate ? v1::BETTER_HIGHER : v1::BETTER_LOWER;
  }
  if (has("fps throughput bandwidth speedup accuracy mhz mbps gbps gops gflops qps"))
    return v1::BETTER_HIGHER;
  if (has("ns us ms cycles time latency duration stall errors power lut reg bram dsp uram"))
    return v1::BETTER_LOWER;
  return v1::BETTER_NEITHER;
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
  Traits traits{BetterByName(key.metric),
                key.source == v1::SOURCE_USER ||
                    IsAmong(key.metric,
                            "device.active_ms kernel.total_ms cu.total_ms range.total_ms "
                            "dpu.mean_ms tile.kernel_cycles")};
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
