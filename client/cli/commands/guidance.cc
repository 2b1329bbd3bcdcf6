#include <ranges>

#include <fmt/format.h>

#include "base/enum_words.h"
#include "client/cli/commands/commands.h"
#include "fabscope/v1/guidance.grpc.pb.h"
#include "present/figures.h"
#include "present/rule_text.h"

namespace fabscope::cli {
namespace {

constexpr size_t kSubjectsPerRule = 4;

struct GuidanceFlags {
  v1::GetGuidanceRequest request;
  bool all = false;
};

std::string WindowFlags(const v1::RuleResult& result) {
  if (!result.has_window()) return "";
  const v1::Window& window = result.window();
  return fmt::format("--from {} --to {}{}", ExactTime(window.start(), window.unit()),
                     ExactTime(window.end(), window.unit()),
                     window.clock().empty() ? "" : fmt::format(" --clock '{}'", window.clock()));
}

using Results = std::vector<const v1::RuleResult*>;

// In the order of their first results.
template <typename KeyOf>
std::vector<Results> Grouping(const Results& results, const KeyOf& key_of) {
  std::map<std::string, size_t> places;
  std::vector<Results> groups;
  for (const v1::RuleResult* result : results) {
    const auto [place, is_new] = places.emplace(std::invoke(key_of, *result), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(result);
  }
  return groups;
}

std::string GainText(const Results& results) {
  std::optional<double> most_ms;
  for (const v1::RuleResult* result : results) {
    if (result->has_max_gain_ms()) most_ms = std::max(most_ms.value_or(0), result->max_gain_ms());
  }
  if (!most_ms) return "";
  return *most_ms > 0 ? fmt::format(": up to {} to win", DurationText(1e6 * *most_ms))
                      : ": nothing to win in this run";
}

// One rule's results, of which the first is the gravest.
void AddRuleLines(const Results& results, std::string_view indent, bool all,
                  std::vector<std::string>& lines) {
  const auto add = [&](const std::string& line) {
    lines.push_back(fmt::format("{}{}", indent, line));
  };
  for (size_t i = 0; i < results.size() && (all || i < kSubjectsPerRule); ++i) {
    const v1::RuleResult& result = *results[i];
    std::vector<std::string> parts = {result.shortfall(), result.detail()};
    std::erase(parts, "");
    if (parts.empty() && result.subject().empty()) continue;
    add(fmt::format("{}{}{}", result.subject(),
                    result.subject().empty() || parts.empty() ? "" : ": ", fmt::join(parts, "; ")));
  }
  if (!all && results.size() > kSubjectsPerRule)
    add(fmt::format("and {} more", results.size() - kSubjectsPerRule));
  const v1::RuleResult& first = *results.front();
  add("Fix: " + first.fix());
  if (first.has_window()) add("On the timeline: " + WindowFlags(first));
  add(first.link());
}

void AddItem(const Results& results, size_t rank, bool all, std::vector<std::string>& lines) {
  const std::vector<Results> rules = Grouping(results, &v1::RuleResult::rule);
  const v1::RuleResult& first = *results.front();
  lines.emplace_back();
  lines.push_back(fmt::format(
      "{}. {}{}", rank, first.cause().empty() ? first.title() : first.cause(), GainText(results)));
  if (first.cause().empty()) return AddRuleLines(results, "   ", all, lines);
  for (const Results& rule : rules) {
    lines.push_back("   " + rule.front()->title());
    AddRuleLines(rule, "     ", all, lines);
  }
}

v1::Table ResultTable(const v1::Guidance& guidance, bool in_full) {
  v1::Table table = MakeTable("guidance", "", v1::SOURCE_UNSPECIFIED,
                              {{"outcome", "Outcome"},
                               {"rule", "Rule"},
                               {"subject", "Subject"},
                               {"actual", "Actual"},
                               {"met_if", "Met if"},
                               {"threshold", "Threshold"},
                               {"unit", "Unit"},
                               {"detail", "Detail"}});
  for (const char* id : {"max_gain_ms", "window", "fix", "link", "cause"}) {
    if (in_full) AddColumn(table, {id, id});
  }
  for (const v1::RuleResult& result : guidance.results()) {
    if (!in_full && result.outcome() == v1::RULE_OUTCOME_NOT_MET) continue;
    std::vector<Cell> cells = {WordOf(result.outcome()),
                               result.rule(),
                               result.subject(),
                               result.has_actual() ? Cell(result.actual()) : Cell(),
                               WordOf(result.met_if()),
                               result.threshold(),
                               result.unit(),
                               result.detail()};
    if (in_full) {
      cells.insert(cells.end(), {result.has_max_gain_ms() ? Cell(result.max_gain_ms()) : Cell(),
                                 WindowFlags(result), result.fix(), result.link(), result.cause()});
    }
    AddRow(table, cells);
  }
  return table;
}

Report AdviceReport(const v1::Guidance& guidance, bool all) {
  std::map<std::string, v1::RuleOutcome> outcomes;
  Results not_met;
  for (const v1::RuleResult& result : guidance.results()) {
    outcomes.emplace(result.rule(), result.outcome());
    if (result.outcome() == v1::RULE_OUTCOME_NOT_MET) not_met.push_back(&result);
  }
  const auto count = [&](v1::RuleOutcome outcome) {
    return std::ranges::count(outcomes | std::views::values, outcome);
  };
  Report report{{fmt::format(
      "{}: {} not met, {} met, {} without data{}.{}", guidance.run(),
      Counted(count(v1::RULE_OUTCOME_NOT_MET), "rule"), count(v1::RULE_OUTCOME_MET),
      count(v1::RULE_OUTCOME_NO_DATA),
      guidance.muted_rules().empty() ? "" : fmt::format(", {} muted", guidance.muted_rules_size()),
      all ? "" : " --all lists every result.")}};
  if (!guidance.bound_text().empty())
    report.lines.insert(report.lines.begin(), {guidance.bound_text(), ""});
  if (std::ranges::any_of(not_met, &v1::RuleResult::has_max_gain_ms)) {
    report.lines.push_back(
        fmt::format("These are rules of thumb. The times to win are upper bounds{}, and overlap.",
                    guidance.gains_are_replayed() ? " from a replay of the trace"
                                                  : " that no replay has checked"));
  }
  const std::vector<Results> items = Grouping(not_met, ItemOf);
  for (size_t i = 0; i < items.size(); ++i) AddItem(items[i], i + 1, all, report.lines);
  if (all) report.tables.push_back(ResultTable(guidance, /*in_full=*/false));
  return report;
}

absl::Status ShowGuidance(Session& session, const GuidanceFlags& flags) {
  ASSIGN_OR_RETURN(const v1::Guidance guidance,
                   session.server().Call(&v1::GuidanceService::Stub::GetGuidance, flags.request));
  Report report = session.is_for_people()
                      ? AdviceReport(guidance, flags.all)
                      : Report{.tables = {ResultTable(guidance, /*in_full=*/true)}};
  if (guidance.omitted_results() > 0)
    report.lines.push_back(
        fmt::format("{} left out.", Counted(guidance.omitted_results(), "lesser result")));
  session.Print(guidance, report);
  return absl::OkStatus();
}

}  // namespace

void AddGuidanceCommand(Commands& commands) {
  const auto guidance = commands.Add("guidance", "Say what to improve first in a run, and how",
                                     "radar/latest", ShowGuidance);
  AddRunArgument(guidance.command, "RUN", *guidance.flags.request.mutable_run());
  guidance.command.add_flag("--all", guidance.flags.all,
                            "Also list what is met, and what would give the missing data");
}

}  // namespace fabscope::cli
