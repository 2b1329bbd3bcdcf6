#include "base/enum_words.h"
#include "client/cli/commands/commands.h"
#include "client/cli/render/value_text.h"
#include "fabscope/v1/dashboard.grpc.pb.h"
#include "present/history_text.h"

namespace fabscope::cli {
namespace {

struct TableFlags {
  v1::GetRunTableRequest request;
  std::vector<std::string> labels;
};

v1::Table ColumnsOfRunTable(const v1::RunTable& answer, const TableFlags& flags) {
  v1::Table table =
      MakeTable("runs", "", v1::SOURCE_UNSPECIFIED,
                {{"run", "Run"}, {"test", "Test"}, {"commit", "Commit"}, {"status", "Status"}});
  for (const std::string& key : flags.labels) AddColumn(table, {"labels." + key, key});
  for (const v1::MetricColumn& column : answer.columns()) {
    AddColumn(table, {column.name(), column.name(), column.unit()});
    if (!flags.request.baseline_run().empty())
      AddColumn(table, {column.name() + " change_pct", "Change", "%"});
  }
  return table;
}

v1::Table TableOfRuns(const v1::RunTable& answer, const TableFlags& flags, bool is_for_people) {
  v1::Table table = ColumnsOfRunTable(answer, flags);
  for (const v1::TableRun& row : answer.runs()) {
    const v1::Run& run = row.run();
    const std::string status = run.excluded()          ? "excluded"
                               : run.copy_of().empty() ? WordOf(run.status())
                                                       : "stale";
    std::vector<Cell> cells = {ShortRunName(run.name()), run.test(),
                               is_for_people ? ShortCommit(run.commit()) : run.commit(), status};
    for (const std::string& key : flags.labels)
      cells.emplace_back(run.labels().contains(key) ? run.labels().at(key) : "");
    const auto add = [&](const google::protobuf::Value& value) {
      cells.push_back(value.has_number_value() ? Cell(value.number_value()) : Cell());
    };
    for (int i = 0; i < row.values_size(); ++i) {
      add(row.values(i));
      if (!row.change_pcts().empty()) add(row.change_pcts(i));
    }
    AddRow(table, cells);
    for (const int column : row.doubtful_columns())
      AddCaveat(table, v1::QUALITY_INCOMPLETE,
                fmt::format("{} of {} is incomplete or wrong.", answer.columns(column).name(),
                            ShortRunName(run.name())));
  }
  table.set_empty_reason("No run matches.");
  return table;
}

absl::Status ShowRunTable(Session& session, const TableFlags& flags) {
  ASSIGN_OR_RETURN(const v1::RunTable answer,
                   session.server().Call(&v1::DashboardService::Stub::GetRunTable, flags.request));
  session.Print(answer, {{answer.notes().begin(), answer.notes().end()},
                         {},
                         {TableOfRuns(answer, flags, session.is_for_people())}});
  return absl::OkStatus();
}

void AddColumnOption(CLI::App& command, const std::string& name, const std::string& description,
                     v1::Better better, v1::GetRunTableRequest& request) {
  AddRepeatedOption(command, name, description, [&request, better](const std::string& text) {
    const MetricName metric = ParseMetricName(text);
    v1::MetricColumn& column = *request.add_metrics();
    column.set_metric(metric.metric);
    if (metric.subject) column.set_subject(*metric.subject);
    column.set_better(better);
  })->type_name("NAME[SUBJECT]");
}

}  // namespace

void AddTableCommand(Commands& commands) {
  const auto table = commands.Add(
      "table", "Put metrics and labels of many runs side by side",
      "--project radar --metric area.lut --metric 'cu.total_ms[fft_1]' --label unroll --pareto",
      ShowRunTable);
  CLI::App& command = table.command;
  v1::GetRunTableRequest& request = table.flags.request;
  AddProjectOption(command, *request.mutable_parent());
  AddColumnOption(command, "--metric", "A column; without a subject, one for each",
                  v1::BETTER_UNSPECIFIED, request);
  AddColumnOption(command, "--lower", "The same, and lower is better", v1::BETTER_LOWER, request);
  AddColumnOption(command, "--higher", "The same, and higher is better", v1::BETTER_HIGHER,
                  request);
  AddRepeatedOption(
      command, "--label", "A column of this label",
      [&labels = table.flags.labels](const std::string& key) { labels.push_back(key); })
      ->type_name("KEY");
  AddTextOption(command, "--filter", "Only these runs, as in `fabscope runs`",
                *request.mutable_filter());
  AddBoundOption(command, "--where", "Only runs within a bound, such as 'timing.wns_ns >= 0'",
                 *request.mutable_where());
  command.add_flag_callback(
      "--pareto", [&request] { request.set_pareto(true); },
      "Only runs that no other beats in all the metrics");
  AddTextOption(command, "--sort", "A column's name, labels.KEY, test, commit or the like",
                *request.mutable_sort());
  command.add_flag_callback(
      "--reverse", [&request] { request.set_reverse(true); }, "The greatest first");
  AddRunArgument(command, "--relative-to", *request.mutable_baseline_run())
      ->required(false)
      ->description("Also give each figure's change from this run");
  AddIntegerOption<int32_t>(command, "--max-runs", "Read the newest so many runs; by default 1000",
                            [&request](int32_t count) { request.set_max_runs(count); });
}

}  // namespace fabscope::cli
