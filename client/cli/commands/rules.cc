#include <fmt/core.h>

#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "fabscope/v1/guidance.grpc.pb.h"
#include "present/rule_text.h"

namespace fabscope::cli {
namespace {

void ShowRule(Session& session, const v1::Rule& rule) {
  const std::string text = RuleText(rule);
  Report report;
  for (const std::string_view line : Split(Trim(text), '\n')) report.lines.emplace_back(line);
  session.Print(rule, report);
}

absl::Status ShowRules(Session& session, const v1::UpdateRuleRequest& flags) {
  if (flags.has_setting() || flags.reset()) {
    if (flags.id().empty() || flags.parent().empty())
      return Fail(v1::ERROR_REASON_BAD_REQUEST, "name the rule to change, and its --project");
    ASSIGN_OR_RETURN(const v1::Rule rule,
                     session.server().Call(&v1::GuidanceService::Stub::UpdateRule, flags));
    ShowRule(session, rule);
    return absl::OkStatus();
  }
  v1::ListRulesRequest request;
  request.set_parent(flags.parent());
  ASSIGN_OR_RETURN(
      const v1::ListRulesResponse list,
      session.server().CallForAllPages(&v1::GuidanceService::Stub::ListRules, request));
  v1::Table table = MakeTable(
      "rules", "", v1::SOURCE_UNSPECIFIED,
      {{"rule", "Rule"}, {"met_if", "Met if"}, {"changed", "Changed"}, {"title", "Title"}});
  for (const v1::Rule& rule : list.rules()) {
    if (EqualsIgnoringCase(rule.id(), flags.id())) {
      ShowRule(session, rule);
      return absl::OkStatus();
    }
    AddRow(table, {rule.id(), rule.condition(),
                   rule.muted() ? "muted"
                   : rule.threshold() != rule.default_threshold()
                       ? fmt::format("from {}", rule.default_threshold())
                       : "",
                   rule.title()});
  }
  if (!flags.id().empty())
    return Fail(v1::ERROR_REASON_NOT_FOUND, "there is no rule '{}'; `fabscope rules` lists them",
                flags.id());
  session.PrintTable(list, std::move(table));
  return absl::OkStatus();
}

}  // namespace

void AddRulesCommand(Commands& commands) {
  const auto rules =
      commands.Add("rules", "List or explain the guidance rules, or change one for a project",
                   "CU_UTIL --project radar --threshold 50", ShowRules);
  CLI::App& command = rules.command;
  v1::UpdateRuleRequest& request = rules.flags;
  AddTextOption(command, "RULE", "A rule's id", *request.mutable_id())->type_name("");
  AddProjectOption(command, *request.mutable_parent())->required(false);
  command
      .add_option_function<double>(
          "--threshold",
          [&request](double value) { request.mutable_setting()->set_threshold(value); },
          "The rule's new threshold")
      ->type_name("NUMBER");
  CLI::Option* mute = command.add_flag_callback(
      "--mute", [&request] { request.mutable_setting()->set_muted(true); },
      "Give no results for it");
  command
      .add_flag_callback(
          "--unmute", [&request] { request.mutable_setting()->set_muted(false); },
          "Give them again")
      ->excludes(mute);
  command.add_flag_callback(
      "--reset", [&request] { request.set_reset(true); }, "Go back to its defaults");
}

}  // namespace fabscope::cli
