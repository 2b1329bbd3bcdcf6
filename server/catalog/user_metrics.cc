#include "server/catalog/user_metrics.h"

#include <algorithm>

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include "base/text.h"

namespace fabscope::catalog {
namespace {

using Words = std::vector<std::string>;

// "frames", "per", "sec" for both `framesPerSec` and `frames/sec`.
Words WordsOfName(std::string name) {
  static const RE2 kHump("([a-z])([A-Z])");
  RE2::GlobalReplace(&name, kHump, R"(\1_\2)");
  return absl::StrSplit(absl::StrReplaceAll(Lower(name), {{"/", "_per_"}}), absl::ByAnyChar("._- "),
                        absl::SkipEmpty());
}

// `list` has spaces between its words.
bool IsAmong(std::string_view word, std::string_view list) {
  return std::ranges::count(Split(list, ' '), word) > 0;
}

bool HasAnyOf(const Words& words, std::string_view list) {
  return std::ranges::any_of(words,
                             [list](const std::string& word) { return IsAmong(word, list); });
}

v1::Better GuessDirection(const Words& words) {
  if (HasAnyOf(words, "slack wns tns efficiency")) return v1::BETTER_HIGHER;
  const bool has_higher_word =
      HasAnyOf(words, "fps throughput bandwidth speedup accuracy mhz mbps gbps gops gflops qps");
  const bool has_lower_word = HasAnyOf(words,
                                       "ns us ms cycles time runtime elapsed latency duration "
                                       "stall errors loss power lut luts reg bram dsp uram");

  const bool ends_in_time =
      words.size() > 1 && IsAmong(words.back(), "ns us ms s sec secs second seconds cycle cycles");
  if (ends_in_time) {
    // A bare `s` ends both `build_s` and `mb_s`.
    const bool may_be_rate = IsAmong(words.back(), "s sec");
    const std::string& before = words[words.size() - 2];
    const bool follows_amount =
        IsAmong(before, "kb mb gb kib mib gib bytes ops img images samples frames");
    if (before == "per" || (may_be_rate && follows_amount)) return v1::BETTER_HIGHER;
    return may_be_rate && has_higher_word ? v1::BETTER_NEITHER : v1::BETTER_LOWER;
  }
  // A wrong guess would pass every regression, so conflicting words give none.
  if (has_higher_word == has_lower_word) return v1::BETTER_NEITHER;
  return has_higher_word ? v1::BETTER_HIGHER : v1::BETTER_LOWER;
}

std::string_view GuessUnit(std::string_view name, v1::Better better) {
  constexpr std::pair<std::string_view, std::string_view> kUnitOfEnding[] = {
      {"_mb_s", "MB/s"}, {"_per_s", "/s"}, {"_pct", "%"}, {"_mhz", "MHz"},
      {"_kb", "KB"},     {"_w", "W"},      {"_j", "J"}};
  constexpr std::pair<std::string_view, std::string_view> kTimeOfEnding[] = {
      {"_ms", "ms"}, {"_us", "us"}, {"_ns", "ns"}, {"_s", "s"}, {"_cycles", "cycles"}};
  for (const auto& [ending, unit] : kUnitOfEnding) {
    if (name.ends_with(ending)) return unit;
  }
  // Such as `gb_s` or `ops_per_ms`, which are rates.
  const bool may_be_rate = name.ends_with("_s") || Contains(name, "_per_");
  if (may_be_rate && better != v1::BETTER_LOWER) return "";
  for (const auto& [ending, unit] : kTimeOfEnding) {
    if (name.ends_with(ending)) return unit;
  }
  return "";
}

}  // namespace

MetricKind GuessByName(std::string_view name) {
  MetricKind kind;
  kind.better = GuessDirection(WordsOfName(std::string(name)));
  kind.unit = GuessUnit(name, kind.better);
  kind.is_total = name.ends_with(".total_ms");
  if (name.ends_with("_ms")) kind.lead = Lead::kUsersOwn;
  if (kind.is_total || name.ends_with(".busy_ms")) {
    const std::string prefix(name.substr(0, name.find('.') + 1));
    kind.work = Work::kCalls;
    kind.calls = {.count = prefix + "calls",
                  .mean = prefix + "mean_ms",
                  .least = prefix + "min_ms",
                  .greatest = prefix + "max_ms"};
  }
  return kind;
}

MetricKind AsUsersOwn(MetricKind kind) {
  kind.gated = true;
  kind.noise = Noise::kSmall;
  kind.has_jitter = false;
  kind.is_chosen_by_author = true;
  kind.diff_rank = DiffRank::kUsersOwn;
  kind.beside_traces = BesideTraces::kAlways;
  if (!kind.lead && kind.unit == "ms") kind.lead = Lead::kUsersOwn;
  return kind;
}

}  // namespace fabscope::catalog
