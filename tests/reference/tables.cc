#include "tests/reference/tables.h"

#include <fmt/format.h>

#include "base/enum_words.h"
#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "client/cli/help.h"
#include "present/figures.h"
#include "server/analysis/guidance/guidance.h"
#include "server/catalog/catalog.h"
#include "server/model/limits.h"

namespace fabscope::reference {
namespace {

// A row for the command, or for each one that it holds.
std::string CommandRows(const CLI::App& command, const std::string& above) {
  std::string usage = above + command.get_name();
  std::string rows;
  for (const CLI::App* below : command.get_subcommands({}))
    rows += CommandRows(*below, usage + " ");
  if (!rows.empty()) return rows;
  for (const CLI::Option* option : command.get_options()) {
    if (!option->get_positional()) continue;
    const std::string name = option->get_name(/*positional=*/true);
    usage += option->get_required() ? " " + name : " [" + name + "]";
  }
  return fmt::format("| `{}` | {} |\n", usage, command.get_description());
}

std::string CommandTables() {
  const cli::CommandLine line;
  std::vector<std::string> tables;
  for (const cli::Task& task : cli::Tasks()) {
    std::string& table = tables.emplace_back(fmt::format("| {} | |\n|---|---|\n", task.heading));
    for (const std::string& name : task.commands)
      table += CommandRows(*line.app.get_subcommand(name), "");
  }
  return fmt::format("{}", fmt::join(tables, "\n"));
}

// Metrics of one prefix that are alike share a row.
std::string MetricTable() {
  using Traits = std::tuple<std::string_view, std::string, std::string, std::string>;
  std::map<Traits, std::vector<std::string_view>> names;
  for (const catalog::Section* section : catalog::Sections()) {
    for (const catalog::MetricGroup& group : section->metric_groups) {
      for (const catalog::MetricDeclaration& metric : group.metrics) {
        const v1::Better better = metric.measure.better;
        names[{Split(metric.name, '.').front(), metric.gated ? "yes" : "",
               std::string(metric.measure.unit),
               better == v1::BETTER_NEITHER ? "" : WordOf(better)}]
            .push_back(metric.name);
      }
    }
  }
  std::string table = "| Metrics | Unit | Better | Gated |\n|---|---|---|---|\n";
  for (const auto& [traits, alike] : names) {
    const auto& [prefix, gated, unit, better] = traits;
    table +=
        fmt::format("| `{}` | {} | {} | {} |\n", fmt::join(alike, "`, `"), unit, better, gated);
  }
  return table;
}

std::string RuleTable() {
  std::string table = "| Rule | Measures | Met if |\n|---|---|---|\n";
  for (const v1::Rule& rule : guidance::DescribeRules({}))
    table += fmt::format("| `{}` | {} | {} |\n", rule.id(), rule.title(), rule.condition());
  return table;
}

std::string ValueText(std::string_view name, int64_t value) {
  for (const auto& [unit, bits] : {std::pair("GiB", 30), {"MiB", 20}}) {
    if (name.ends_with("_bytes") && value % (int64_t{1} << bits) == 0)
      return fmt::format("{} {}", value >> bits, unit);
  }
  return Grouped(value);
}

std::string LimitTable() {
  std::string table = "| Limit | Default | Bounds |\n|---|---|---|\n";
  for (const LimitKind& kind : LimitKinds())
    table += fmt::format("| `{}` | {} | {} |\n", kind.name,
                         ValueText(kind.name, Limits().*kind.field), kind.bounds);
  return table;
}

}  // namespace

std::map<std::string, std::string> MakeTables() {
  return {{"commands", CommandTables()},
          {"limits", LimitTable()},
          {"metrics", MetricTable()},
          {"rules", RuleTable()}};
}

}  // namespace fabscope::reference
