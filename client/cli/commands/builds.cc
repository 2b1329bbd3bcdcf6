#include <algorithm>

#include "client/cli/commands/commands.h"
#include "fabscope/v1/build.grpc.pb.h"

namespace fabscope::cli {
namespace {

struct BuildsFlags {
  v1::GetBuildReportRequest request;
  bool all = false;
};

// Shows a row's depth as the indent of its name.
void IndentByDepth(v1::Table& table) {
  constexpr double kDeepest = 20;
  const std::optional<int> column = FindColumn(table, "depth");
  if (!column) return;
  table.mutable_columns()->DeleteSubrange(*column, 1);
  for (google::protobuf::ListValue& row : *table.mutable_rows()) {
    const auto depth =
        static_cast<size_t>(std::clamp(row.values(*column).number_value(), 0.0, kDeepest));
    row.mutable_values(0)->mutable_string_value()->insert(0, 2 * depth, ' ');
    row.mutable_values()->DeleteSubrange(*column, 1);
  }
}

void KeepFirstRows(v1::Table& table) {
  const int shown = table.id() == "paths" ? 5 : 25;
  const int cut = std::max(table.rows_size() - shown, 0);
  table.mutable_rows()->DeleteSubrange(table.rows_size() - cut, cut);
  table.set_omitted_rows(table.omitted_rows() + cut);
}

absl::Status ShowBuild(Session& session, const BuildsFlags& flags) {
  ASSIGN_OR_RETURN(const v1::BuildReport build,
                   session.server().Call(&v1::BuildService::Stub::GetBuildReport, flags.request));
  Report report{.lines = {build.run()}, .tables = {build.tables().begin(), build.tables().end()}};
  for (const v1::BuildVerdict& verdict : build.verdicts()) report.lines.push_back(verdict.text());
  for (const std::string& warning : build.warnings()) report.lines.push_back("Warning: " + warning);
  if (session.format() != "csv") {
    std::ranges::for_each(report.tables, IndentByDepth);
    if (!flags.all) std::ranges::for_each(report.tables, KeepFirstRows);
    if (!flags.all) report.NoteUnderCutTables("--all shows the other rows.");
  }
  session.Print(build, report);
  return absl::OkStatus();
}

}  // namespace

void AddBuildsCommand(Commands& commands) {
  const auto builds = commands.Add(
      "builds", "Show a build's timing, resources and loops, and its estimates beside the run",
      "radar/latest", ShowBuild);
  AddRunArgument(builds.command, "RUN", *builds.flags.request.mutable_run());
  builds.command.add_flag("--all", builds.flags.all, "Show every row of the long tables");
}

}  // namespace fabscope::cli
