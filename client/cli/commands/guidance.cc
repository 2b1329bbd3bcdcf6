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

// A paragraph on one rule's results, of which the first is the gravest.
void AddAdvice(const std::vector<const v1::RuleResult*>& results, size_t rank, bool all,
               std::vector<std::string>& lines) {
  const v1::RuleResult& first = *results.front();
  const auto gain = [](const v1::RuleResult& result) {
    return DurationText(1e6 * result.max_gain_ms());
  };
  lines.emplace_back();
  lines.push_back(
      fmt::format("{}. {}{}", rank, first.title(),
                  first.has_max_gain_ms() ? fmt::format(": up to {} to win", gain(first)) : ""));
  for (size_t i = 0; i < results.size() && (all || i < kSubjectsPerRule); ++i) {
    const v1::RuleResult& result = *results[i];
    // A figure without a unit only says yes or no.
    std::vector<std::string> parts;
    if (!result.unit().empty()) {
      parts.push_back(fmt::format("{}, should be {}", FigureText(result.actual(), result.unit()),
                                  ConditionText(result.met_if(), result.threshold(), "")));
    }
    if (!result.detail().empty()) parts.push_back(result.detail());
    if (parts.empty() && result.subject().empty()) continue;
    lines.push_back(fmt::format("   {}{}{}", result.subject(),
                                result.subject().empty() || parts.empty() ? "" : ": ",
                                fmt::join(parts, "; ")));
  }
  if (!all && results.size() > kSubjectsPerRule)
    lines.push_back(fmt::format("   and {} more", results.size() - kSubjectsPerRule));
  lines.push_back("   Fix: " + first.fix());
  if (first.has_window()) lines.push_back("   On the timeline: " + WindowFlags(first));
  lines.push_back("   " + first.link());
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
  for (const char* id : {"max_gain_ms", "window", "fix", "link"}) {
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
                                 WindowFlags(result), result.fix(), result.link()});
    }
    AddRow(table, cells);
  }
  return table;
}

Report AdviceReport(const v1::Guidance& guidance, bool all) {
  std::map<std::string, v1::RuleOutcome> outcomes;
  std::vector<std::string> order;
  std::map<std::string, std::vector<const v1::RuleResult*>> not_met;
  for (const v1::RuleResult& result : guidance.results()) {
    const bool is_new = outcomes.emplace(result.rule(), result.outcome()).second;
    if (result.outcome() != v1::RULE_OUTCOME_NOT_MET) continue;
    if (is_new) order.push_back(result.rule());
    not_met[result.rule()].push_back(&result);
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
  if (!order.empty())
    report.lines.emplace_back(
        "These are rules of thumb. The times to win are upper bounds, and overlap.");
  for (size_t i = 0; i < order.size(); ++i) AddAdvice(not_met[order[i]], i + 1, all, report.lines);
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
