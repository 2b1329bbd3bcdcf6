#include "server/analysis/guidance/guidance.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/status.h"
#include "base/text.h"
#include "present/operators.h"
#include "present/rule_text.h"
#include "server/analysis/guidance/remedies.h"
#include "server/analysis/guidance/rule.h"
#include "server/analysis/path/report.h"
#include "server/catalog/capture_advice.h"

namespace fabscope::guidance {
namespace {

constexpr size_t kMaxResultsPerRule = 200;

constexpr std::string_view kRulesPage =
#include "rules_page.inc"
    ;

// Among results without a time to win, this order stands: what spoils the figures comes first.
std::vector<const Rule*> AllRules() {
  std::vector<const Rule*> rules;
  for (const auto list : {CaptureRules, SettingRules, BoundRules, ArrayRules, StallRules,
                          ComputeRules, MemoryRules, HostRules, BuildRules}) {
    for (const Rule& rule : list()) rules.push_back(&rule);
  }
  return rules;
}

// The section whose heading names the rule. Rules for reading and writing share one.
std::string_view ExplanationOf(std::string_view id) {
  const std::string mark = fmt::format("`{}`", id);
  for (size_t start = 0; (start = kRulesPage.find("\n### ", start)) != std::string_view::npos;) {
    const size_t body = kRulesPage.find('\n', ++start);
    if (Contains(kRulesPage.substr(start, body - start), mark))
      return Trim(kRulesPage.substr(body, kRulesPage.find("\n##", body) - body));
  }
  return "";
}

v1::Rule Describe(const Rule& rule, const RuleSettings& settings) {
  v1::Rule described;
  described.set_id(std::string(rule.id));
  described.set_title(std::string(rule.title));
  described.set_unit(std::string(rule.unit));
  described.set_met_if(rule.met_if);
  described.set_threshold(rule.threshold);
  described.set_default_threshold(rule.threshold);
  described.set_fix(std::string(rule.fix));
  described.set_explanation(std::string(ExplanationOf(rule.id)));
  if (const auto setting = settings.find(described.id()); setting != settings.end()) {
    if (setting->second.has_threshold()) described.set_threshold(setting->second.threshold());
    described.set_muted(setting->second.muted());
  }
  described.set_condition(ConditionText(rule.met_if, described.threshold(), described.unit()));
  return described;
}

v1::RuleResult ResultOf(const v1::Rule& rule, const Observation& seen, Remedy remedy,
                        Remedies& remedies) {
  v1::RuleResult result;
  result.set_rule(rule.id());
  result.set_title(rule.title());
  result.set_subject(seen.subject);
  result.set_unit(rule.unit());
  result.set_met_if(rule.met_if());
  result.set_threshold(std::min(rule.threshold(), seen.highest_threshold));
  result.set_condition(ConditionText(rule.met_if(), result.threshold(), rule.unit()));
  result.set_detail(seen.detail);
  result.set_outcome(v1::RULE_OUTCOME_NO_DATA);
  if (!seen.actual || !std::isfinite(*seen.actual)) return result;
  result.set_actual(*seen.actual);
  result.set_actual_text(FigureText(*seen.actual, rule.unit()));
  result.set_outcome(v1::RULE_OUTCOME_MET);
  if (Meets(*seen.actual, rule.met_if(), result.threshold())) return result;
  if (!seen.excuse.empty()) {
    result.set_detail("met all the same, as " + seen.excuse);
    return result;
  }
  result.set_outcome(v1::RULE_OUTCOME_NOT_MET);
  result.set_fix(seen.fix.empty() ? rule.fix() : seen.fix);
  if (seen.spot) *result.mutable_window() = seen.spot->window;
  if (seen.spot && seen.spot->track) result.set_track(*seen.spot->track);
  result.set_shortfall(ShortfallText(*seen.actual, rule.met_if(), result.threshold(), rule.unit()));
  result.set_cause(remedies.CauseOf(remedy, seen));
  if (const std::optional<double> gain = remedies.ReplayedGainMs(remedy, seen)) {
    result.set_max_gain_ms(*gain);
  } else if (seen.max_gain_ms > 0 && std::isfinite(*seen.max_gain_ms)) {
    result.set_max_gain_ms(*seen.max_gain_ms);
  }
  return result;
}

std::string WhyNoData(const Rule& rule, const Facts& facts) {
  // Ports that moved data only the other way lack no monitor.
  const bool is_captured = rule.needs == Capture::kPorts && !facts.device.ports.empty();
  if (!rule.needs || is_captured) return std::string(rule.lacking);
  return fmt::format("{} {}", rule.lacking, AdviceOnCapture(facts.profile, *rule.needs));
}

// Rules for a build say nothing of a run without one, and the reverse.
bool Applies(const Rule& rule, const Profile& profile) {
  const bool is_for_builds = std::ranges::count(BuildRules(), rule.id, &Rule::id) > 0;
  return is_for_builds ? profile.has_build() : !IsBuildAlone(profile);
}

// A design that does not work comes before one that is slow, and then what bounds the run.
int PrecedenceOf(const v1::RuleResult& result, v1::Bound bound) {
  const std::string& rule = result.rule();
  if (rule == "AIE_HANG" || rule == "TIMING_SLACK" || rule == "CORE_STACK") return 2;
  if (bound == v1::BOUND_KERNEL) return rule == "KERNEL_BOUND" ? 1 : 0;
  if (bound == v1::BOUND_TRANSFER) return rule == "TRANSFER_BOUND" ? 1 : 0;
  return bound == v1::BOUND_HOST && rule == "HOST_BOUND" ? 1 : 0;
}

// The results of one item stay together, and it ranks as its gravest does.
void Rank(v1::Bound bound, std::vector<v1::RuleResult>& results) {
  std::ranges::stable_sort(results, {}, [&](const v1::RuleResult& result) {
    const bool is_met = result.outcome() != v1::RULE_OUTCOME_NOT_MET;
    const bool is_share = result.rule().ends_with("_BOUND");
    return std::tuple(result.outcome(), is_met ? 0 : -PrecedenceOf(result, bound),
                      -result.max_gain_ms(), is_met || !is_share);
  });
  const auto others = std::ranges::find_if(results, [](const v1::RuleResult& result) {
    return result.outcome() != v1::RULE_OUTCOME_NOT_MET;
  });
  std::map<std::string, size_t> ranks;
  for (auto result = results.begin(); result != others; ++result)
    ranks.emplace(ItemOf(*result), ranks.size());
  std::ranges::stable_sort(results.begin(), others, {},
                           [&](const v1::RuleResult& result) { return ranks[ItemOf(result)]; });
}

void AddBound(const Facts& facts, v1::Guidance& guidance) {
  if (facts.critical.ok()) {
    guidance.set_bound_by(facts.critical->verdict.bound);
    guidance.set_bound_text(facts.critical->verdict.text);
    guidance.set_gains_are_replayed(path::CanBeTrusted(facts.critical->program));
  } else if (path::HasCommands(facts.profile)) {
    guidance.set_bound_by(v1::BOUND_UNKNOWN);
    guidance.set_bound_text("No path is known: " + MessageOf(facts.critical.status()) + ".");
  } else if (const auto shares = path::DescribeShares(facts.profile, facts.traced); shares.ok()) {
    guidance.set_bound_by(shares->bound_by());
    guidance.set_bound_text(shares->text());
  }
}

}  // namespace

std::vector<v1::Rule> DescribeRules(const RuleSettings& settings) {
  std::vector<v1::Rule> described;
  for (const Rule* rule : AllRules()) described.push_back(Describe(*rule, settings));
  return described;
}

absl::StatusOr<v1::Guidance> Judge(const TraceReader& reader, const Tables& traced,
                                   const RuleSettings& settings, const Limits& limits) {
  ASSIGN_OR_RETURN(const Facts facts, Facts::Of(reader, traced, limits));
  Remedies remedies(facts);
  v1::Guidance guidance;
  AddBound(facts, guidance);
  std::vector<v1::RuleResult> all;
  for (const Rule* rule : AllRules()) {
    if (!Applies(*rule, facts.profile)) continue;
    const v1::Rule described = Describe(*rule, settings);
    if (described.muted()) {
      guidance.add_muted_rules(described.id());
      continue;
    }
    Observations observations = rule->observe(facts);
    if (observations.empty()) observations.push_back({.detail = WhyNoData(*rule, facts)});
    // The runtime repeats its rows for every load of an xclbin.
    std::set<std::pair<std::string_view, std::optional<double>>> seen_before;
    std::vector<v1::RuleResult> results;
    for (const Observation& seen : observations) {
      if (seen_before.emplace(seen.subject, seen.actual).second)
        results.push_back(ResultOf(described, seen, rule->remedy, remedies));
    }
    Rank(guidance.bound_by(), results);
    const size_t kept = std::min(results.size(), kMaxResultsPerRule);
    guidance.set_omitted_results(guidance.omitted_results() +
                                 static_cast<int32_t>(results.size() - kept));
    std::move(results.begin(), results.begin() + static_cast<ptrdiff_t>(kept),
              std::back_inserter(all));
  }
  Rank(guidance.bound_by(), all);
  guidance.mutable_results()->Add(all.begin(), all.end());
  return guidance;
}

}  // namespace fabscope::guidance
