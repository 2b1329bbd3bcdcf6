#include "client/cli/commands/commands.h"
#include "fabscope/v1/summary.grpc.pb.h"

namespace fabscope::cli {
namespace {

absl::Status ShowSummary(Session& session, const v1::GetSummaryRequest& request) {
  ASSIGN_OR_RETURN(const v1::Summary summary,
                   session.server().Call(&v1::SummaryService::Stub::GetSummary, request));
  Report report{.lines = {summary.run()},
                .tables = {summary.tables().begin(), summary.tables().end()}};
  if (summary.tables().empty())
    report.lines.emplace_back(
        "There is no table to show. For a build that never ran, see `fabscope builds`, and for "
        "a design without a trace `fabscope graph`.");
  report.NoteUnderCutTables("A filter or a window shows other rows.");
  report.AddDiagnostics(summary.diagnostics());
  std::ranges::stable_partition(report.tables,
                                [](const v1::Table& table) { return !table.rows().empty(); });
  session.Print(summary, report);
  return absl::OkStatus();
}

}  // namespace

void AddSummaryCommand(Commands& commands) {
  const auto summary =
      commands.Add("summary", "Say where a run's time went",
                   "radar/latest --from 1.5s --to 2s --table kernels", ShowSummary);
  CLI::App& command = summary.command;
  v1::GetSummaryRequest& request = summary.flags;
  AddRunArgument(command, "RUN", *request.mutable_run());
  AddWindowOptions(command, *request.mutable_window());
  AddFilterOptions(command, *request.mutable_filter());
  AddSourceOption(command, {"reported", "trace"},
                  [&request](v1::Source source) { request.set_source(source); });
  AddRepeatedOption(command, "--table", "Only this table, such as kernels",
                    [&request](const std::string& id) { request.add_tables(id); })
      ->type_name("ID");
  AddIntegerOption<int>(command, "--top", "Rows in the tables of the longest kernels and transfers",
                        [&request](int count) { request.set_top_count(count); });
  command.add_flag_callback(
      "--no-percentiles", [&request] { request.set_omit_percentiles(true); },
      "Leave them out, which makes a wide window of a long run far quicker");
}

}  // namespace fabscope::cli
