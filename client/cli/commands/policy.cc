#include <fmt/format.h>

#include "base/enum_words.h"
#include "client/cli/commands/commands.h"
#include "fabscope/v1/history.grpc.pb.h"
#include "fabscope/v1/policy.grpc.pb.h"
#include "present/history_text.h"

namespace fabscope::cli {
namespace {

struct PolicyFlags {
  std::string parent;
  // What to add, or with `remove` to take away.
  v1::Policy named;
  std::string test;
  // For each of the named metrics.
  v1::MetricSetting setting;
  bool remove = false;
};

std::string NameOfSetting(const v1::MetricSetting& setting) {
  return MetricText(
      {setting.metric(), setting.has_subject() ? std::optional(setting.subject()) : std::nullopt});
}

// A new limit replaces the old one.
std::string PlaceOfBudget(v1::Budget budget) {
  budget.clear_limit();
  const bool is_cap =
      budget.met_if() == v1::OPERATOR_BELOW || budget.met_if() == v1::OPERATOR_AT_MOST;
  budget.set_met_if(is_cap ? v1::OPERATOR_BELOW : v1::OPERATOR_ABOVE);
  return budget.SerializeAsString();
}

// Adds, updates or removes each of `named`. Returns false if there was nothing to remove.
template <typename Item, typename KeyOf>
bool Edit(google::protobuf::RepeatedPtrField<Item>& items,
          const google::protobuf::RepeatedPtrField<Item>& named, bool remove, const KeyOf& key_of) {
  for (const Item& item : named) {
    const auto found = std::ranges::find(items, key_of(item), key_of);
    if (found != items.end()) {
      items.erase(found);
    } else if (remove) {
      return false;
    }
    if (!remove) *items.Add() = item;
  }
  return true;
}

absl::Status ApplyFlags(const PolicyFlags& flags, v1::Policy& policy) {
  v1::Policy named = flags.named;
  if (!flags.remove && named.metrics().empty() != (flags.setting.ByteSizeLong() == 0))
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "give --metric together with --better, --gate or --min-effect");
  if (!flags.test.empty() && named.budgets().empty())
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "give --test together with --budget");
  for (v1::Budget& budget : *named.mutable_budgets()) budget.set_test(flags.test);
  for (v1::MetricSetting& setting : *named.mutable_metrics()) {
    const auto known = std::ranges::find(policy.metrics(), NameOfSetting(setting), NameOfSetting);
    if (known != policy.metrics().end()) setting = *known;
    setting.MergeFrom(flags.setting);
  }
  if (!named.base_branch().empty()) policy.set_base_branch(flags.remove ? "" : named.base_branch());
  if (!named.repository_url().empty())
    policy.set_repository_url(flags.remove ? "" : named.repository_url());
  if (named.keep_days() > 0) policy.set_keep_days(flags.remove ? 0 : named.keep_days());
  if (named.has_overdue_hours())
    flags.remove ? policy.clear_overdue_hours() : policy.set_overdue_hours(named.overdue_hours());
  const auto same = [](const std::string& text) { return text; };
  if (Edit(*policy.mutable_series_labels(), named.series_labels(), flags.remove, same) &&
      Edit(*policy.mutable_expected_tests(), named.expected_tests(), flags.remove, same) &&
      Edit(*policy.mutable_status_figures(), named.status_figures(), flags.remove, same) &&
      Edit(*policy.mutable_budgets(), named.budgets(), flags.remove, PlaceOfBudget) &&
      Edit(*policy.mutable_metrics(), named.metrics(), flags.remove, NameOfSetting))
    return absl::OkStatus();
  return Fail(v1::ERROR_REASON_NOT_FOUND,
              "the policy has no such entry; `fabscope policy` lists them");
}

v1::Table PolicyTable(const v1::Policy& policy) {
  v1::Table table = MakeTable("policy", "", v1::SOURCE_UNSPECIFIED,
                              {{"kind", "Kind"}, {"entry", "Entry"}, {"detail", "Detail"}});
  if (!policy.base_branch().empty()) AddRow(table, {"base branch", policy.base_branch(), ""});
  if (!policy.repository_url().empty()) AddRow(table, {"repository", policy.repository_url(), ""});
  if (policy.keep_days() > 0) AddRow(table, {"retention", Counted(policy.keep_days(), "day"), ""});
  if (policy.has_overdue_hours())
    AddRow(
        table,
        {"overdue after",
         policy.overdue_hours() == 0 ? "never" : fmt::format("{} h", policy.overdue_hours()), ""});
  for (const std::string& figure : policy.status_figures())
    AddRow(table, {"status figure", figure, ""});
  for (const std::string& label : policy.series_labels())
    AddRow(table, {"series label", label, ""});
  for (const std::string& test : policy.expected_tests())
    AddRow(table, {"expected test", test, ""});
  for (const v1::Budget& budget : policy.budgets())
    AddRow(table,
           {"budget", BudgetText(budget), budget.test().empty() ? "" : "test " + budget.test()});
  for (const v1::MetricSetting& setting : policy.metrics()) {
    std::vector<std::string> parts;
    if (setting.better() != v1::BETTER_UNSPECIFIED)
      parts.push_back(WordOf(setting.better()) + " is better");
    if (setting.has_gated()) parts.emplace_back(setting.gated() ? "gated" : "not gated");
    if (setting.has_min_effect_pct())
      parts.push_back(fmt::format("least effect {}%", setting.min_effect_pct()));
    AddRow(table, {"metric", NameOfSetting(setting), fmt::format("{}", fmt::join(parts, ", "))});
  }
  table.set_empty_reason(
      "The project uses the defaults. `fabscope policy --help` lists what it can set.");
  return table;
}

// A budget with a typing error would never fail.
absl::Status WarnOfUnknownMetrics(Connection& server, const PolicyFlags& flags) {
  for (const v1::Budget& budget : flags.named.budgets()) {
    v1::ListSeriesRequest request;
    request.set_parent(flags.parent);
    request.set_test(flags.test);
    request.set_metric_prefix(budget.metric());
    ASSIGN_OR_RETURN(const v1::ListSeriesResponse list,
                     server.CallForAllPages(&v1::HistoryService::Stub::ListSeries, request));
    if (std::ranges::none_of(list.series(), [&](const v1::Series& series) {
          return series.metric() == budget.metric() &&
                 (!budget.has_subject() || series.subject() == budget.subject());
        })) {
      Tell(fmt::format(
          "warning: no run{} has the figure of `{}` yet; `fabscope series` lists what there is",
          flags.test.empty() ? "" : " of the test " + flags.test, BudgetText(budget)));
    }
  }
  return absl::OkStatus();
}

absl::Status ShowPolicy(Session& session, const PolicyFlags& flags) {
  if (flags.remove && flags.named.ByteSizeLong() == 0)
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "say what to --remove, with the option that added it");
  v1::GetPolicyRequest get;
  get.set_parent(flags.parent);
  ASSIGN_OR_RETURN(v1::Policy policy,
                   session.server().Call(&v1::PolicyService::Stub::GetPolicy, get));
  RETURN_IF_ERROR(ApplyFlags(flags, policy));
  if (flags.named.ByteSizeLong() > 0) {
    v1::UpdatePolicyRequest update;
    update.set_parent(flags.parent);
    *update.mutable_policy() = policy;
    ASSIGN_OR_RETURN(policy, session.server().Call(&v1::PolicyService::Stub::UpdatePolicy, update));
    if (!flags.remove) RETURN_IF_ERROR(WarnOfUnknownMetrics(session.server(), flags));
  }
  session.PrintTable(policy, PolicyTable(policy));
  return absl::OkStatus();
}

void AddMetricSettingOptions(CLI::App& command, PolicyFlags& flags) {
  AddRepeatedOption(command, "--metric",
                    "The metrics that the next three options are for; * is any text",
                    [&flags](const std::string& text) {
                      const MetricName name = ParseMetricName(text);
                      v1::MetricSetting& setting = *flags.named.add_metrics();
                      setting.set_metric(name.metric);
                      if (name.subject) setting.set_subject(*name.subject);
                    })
      ->type_name("NAME[SUBJECT]");
  AddEnumOption<v1::Better>(command, "--better", "Which way they should move",
                            {"lower", "higher", "neither"},
                            [&flags](v1::Better better) { flags.setting.set_better(better); });
  AddTextOption(command, "--gate", "Whether `check` compares them with the baseline",
                [&flags](const std::string& word) { flags.setting.set_gated(word == "on"); })
      ->type_name("")
      ->check(CLI::IsMember({"on", "off"}));
  command
      .add_option_function<double>(
          "--min-effect", [&flags](double percent) { flags.setting.set_min_effect_pct(percent); },
          "The least change that can fail a check")
      ->type_name("PERCENT");
}

}  // namespace

void AddPolicyCommand(Commands& commands) {
  const auto policy = commands.Add(
      "policy", "Show or change a project's budgets, base branch, metric settings and retention",
      "--project radar --budget 'cu.total_ms[fft_1] < 40' --test fft", ShowPolicy);
  CLI::App& command = policy.command;
  v1::Policy& named = policy.flags.named;
  AddProjectOption(command, policy.flags.parent);
  AddTextOption(command, "--base-branch", "The branch that baselines come from",
                *named.mutable_base_branch());
  AddTextOption(command, "--repository-url", "The repository's web page, which makes commits links",
                *named.mutable_repository_url());
  AddRepeatedOption(command, "--series-label", "Never compare runs that differ in this label",
                    [&named](const std::string& key) { named.add_series_labels(key); })
      ->type_name("KEY");
  AddExpectationOptions(command, *named.mutable_budgets(), *named.mutable_expected_tests());
  AddTextOption(command, "--test", "The one test that the budgets are for", policy.flags.test);
  AddMetricSettingOptions(command, policy.flags);
  AddRepeatedOption(command, "--status-figure", "A figure for `status` to show; * is any text",
                    [&named](const std::string& name) { named.add_status_figures(name); })
      ->type_name("NAME[SUBJECT]");
  command
      .add_option_function<double>(
          "--overdue-hours", [&named](double hours) { named.set_overdue_hours(hours); },
          "A test is overdue so long after its last run; 0 for never")
      ->type_name("HOURS");
  AddKeepDaysOption(command,
                    "Drop the files and spans of older runs; try `fabscope prune --dry-run` first",
                    [&named](int days) { named.set_keep_days(days); });
  command.add_flag("--remove", policy.flags.remove, "Remove the entries that the options name");
}

}  // namespace fabscope::cli
