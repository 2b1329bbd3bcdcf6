// `projects`, `runs` and `metrics`.
#include "base/enum_words.h"
#include "base/paths.h"
#include "client/cli/commands/commands.h"
#include "client/cli/listing.h"
#include "client/cli/render/run_table.h"
#include "client/cli/render/value_text.h"
#include "fabscope/v1/run.grpc.pb.h"

namespace fabscope::cli {
namespace {

absl::Status ListProjects(Session& session, const v1::ListProjectsRequest& request) {
  ASSIGN_OR_RETURN(const v1::ListProjectsResponse list,
                   session.server().CallForAllPages(&v1::RunService::Stub::ListProjects, request));
  v1::Table table = MakeTable("projects", "", v1::SOURCE_UNSPECIFIED,
                              {{"project", "Project"}, {"create_time", "Created"}});
  for (const v1::Project& project : list.projects())
    AddRow(table, {BaseName(project.name()), TimeText(project.create_time())});
  table.set_empty_reason(
      "There are no projects yet. `fabscope upload DIR --project NAME` creates one.");
  session.PrintTable(list, std::move(table));
  return absl::OkStatus();
}

struct RunsFlags {
  v1::ListRunsRequest request;
  int limit = 0;
  bool deleted = false;
};

absl::Status ListDeletedRuns(Session& session, const RunsFlags& flags) {
  v1::ListDeletedRunsRequest request;
  request.set_parent(flags.request.parent());
  ASSIGN_OR_RETURN(const v1::ListDeletedRunsResponse list,
                   CallUpToLimit(session, &v1::RunService::Stub::ListDeletedRuns, request,
                                 flags.limit, &v1::ListDeletedRunsResponse::deleted_runs_size));
  v1::Table table = MakeTable("deleted_runs", "", v1::SOURCE_UNSPECIFIED,
                              {{"id", "Id"},
                               {"run", "Run"},
                               {"test", "Test"},
                               {"commit", "Commit"},
                               {"create_time", "Uploaded"},
                               {"delete_time", "Deleted"},
                               {"purge_time", "Kept until"}});
  for (const v1::DeletedRun& deleted : list.deleted_runs()) {
    const v1::Run& run = deleted.run();
    AddRow(table, {deleted.id(), ShortRunName(run.name()), run.test(), run.commit(),
                   TimeText(run.create_time()), TimeText(deleted.delete_time()),
                   TimeText(deleted.purge_time())});
  }
  table.set_empty_reason("The project has no deleted run that can be restored.");
  session.PrintTable(list, std::move(table));
  return absl::OkStatus();
}

absl::Status ListRuns(Session& session, const RunsFlags& flags) {
  if (flags.deleted) return ListDeletedRuns(session, flags);
  ASSIGN_OR_RETURN(const v1::ListRunsResponse list,
                   CallUpToLimit(session, &v1::RunService::Stub::ListRuns, flags.request,
                                 flags.limit, &v1::ListRunsResponse::runs_size));
  v1::Table table = RunTable(list.runs());
  table.set_empty_reason(flags.request.filter().empty() ? "The project has no runs."
                                                        : "No run matches the filter.");
  session.PrintTable(list, std::move(table));
  return absl::OkStatus();
}

Report MetricsReport(const v1::ListMetricsResponse& list) {
  v1::Table table = MakeTable("metrics", "", v1::SOURCE_UNSPECIFIED,
                              {{"name", "Metric"},
                               {"subject", "Subject"},
                               {"value", "Value"},
                               {"source", "Source"},
                               {"caveat", "Caveat"}});
  for (const v1::Metric& metric : list.metrics()) {
    AddRow(table, {metric.name(), metric.subject(), metric.value(), WordOf(metric.source()),
                   metric.caveat()});
  }
  table.set_empty_reason(
      "The run has no such metrics. `fabscope summary` says what would record some.");
  return Report::Of(std::move(table));
}

absl::Status ListMetrics(Session& session, const v1::ListMetricsRequest& request) {
  return PrintList(session, &v1::RunService::Stub::ListMetrics, request, /*limit=*/0,
                   {&v1::ListMetricsResponse::metrics_size, MetricsReport});
}

}  // namespace

void AddListCommands(Commands& commands) {
  commands.Add("projects", "List the projects", "", ListProjects);

  const auto runs =
      commands.Add("runs", "List a project's runs, the newest first",
                   "--project radar --filter 'branch = main AND labels.board = u50'", ListRuns);
  AddProjectOption(runs.command, *runs.flags.request.mutable_parent());
  AddTextOption(runs.command, "--filter",
                "Comparisons joined by AND, on test, commit, branch, platform, status, target, "
                "pinned, excluded, order, create_time and labels.KEY",
                *runs.flags.request.mutable_filter());
  runs.command
      .add_flag("--deleted", runs.flags.deleted, "List the deleted runs that can be restored")
      ->excludes("--filter");
  AddLimitOption(runs.command, runs.flags.limit);

  const auto metrics =
      commands.Add("metrics", "List a run's metrics", "radar/latest --source trace", ListMetrics);
  AddRunArgument(metrics.command, "RUN", *metrics.flags.mutable_run());
  AddSourceOption(metrics.command, {"reported", "trace", "user"},
                  [&request = metrics.flags](v1::Source source) { request.set_source(source); });
}

}  // namespace fabscope::cli
