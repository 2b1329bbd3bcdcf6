// `tests`, `series`, `history` and `changes`.
#include <set>

#include <fmt/format.h>

#include "base/enum_words.h"
#include "client/cli/commands/commands.h"
#include "client/cli/render/change_report.h"
#include "client/cli/render/history_tables.h"
#include "fabscope/v1/history.grpc.pb.h"
#include "present/history_text.h"

namespace fabscope::cli {
namespace {

using HistoryStub = v1::HistoryService::Stub;

absl::Status ListTests(Session& session, const v1::ListTestsRequest& request) {
  ASSIGN_OR_RETURN(const v1::ListTestsResponse list,
                   session.server().CallForAllPages(&HistoryStub::ListTests, request));
  v1::Table table = MakeTable("tests", "", v1::SOURCE_UNSPECIFIED,
                              {{"test", "Test"},
                               {"platform", "Platform"},
                               {"target", "Target"},
                               {"runs", "Runs"},
                               {"last_order", "Last order"}});
  for (const v1::TestSummary& test : list.tests()) {
    AddRow(table, {test.cohort().test(), test.cohort().platform(), WordOf(test.cohort().target()),
                   test.run_count(), test.last_order()});
  }
  table.set_empty_reason("The project has no runs.");
  session.PrintTable(list, std::move(table));
  return absl::OkStatus();
}

absl::Status ListSeries(Session& session, const v1::ListSeriesRequest& request) {
  ASSIGN_OR_RETURN(const v1::ListSeriesResponse list,
                   session.server().CallForAllPages(&HistoryStub::ListSeries, request));
  v1::Table table = MakeTable("series", "", v1::SOURCE_UNSPECIFIED,
                              {{"metric", "Metric"},
                               {"subject", "Subject"},
                               {"source", "Source"},
                               {"better", "Better"},
                               {"test", "Test"},
                               {"platform", "Platform"},
                               {"target", "Target"}});
  for (const v1::Series& series : list.series()) {
    AddRow(table,
           {series.metric(), series.subject(), WordOf(series.source()), WordOf(series.better()),
            series.cohort().test(), series.cohort().platform(), WordOf(series.cohort().target())});
  }
  table.set_empty_reason("No run has such a metric. `fabscope tests` lists the tests.");
  session.PrintTable(list, std::move(table));
  return absl::OkStatus();
}

// Returns how many it took out.
int64_t DropChanges(Changes& changes, const std::function<bool(const v1::Change&)>& is_dropped) {
  const int before = changes.size();
  changes.erase(std::remove_if(changes.begin(), changes.end(), is_dropped), changes.end());
  return before - changes.size();
}

struct HistoryFlags {
  v1::GetHistoryRequest request;
  bool all = false;
};

absl::Status ShowHistory(Session& session, const HistoryFlags& flags) {
  ASSIGN_OR_RETURN(v1::History history,
                   session.server().Call(&HistoryStub::GetHistory, flags.request));
  const int64_t hidden = DropChanges(*history.mutable_changes(), [&](const v1::Change& change) {
    return !flags.all && change.review() == v1::REVIEW_DISMISSED;
  });
  Report report{
      {fmt::format("{}: {}, {}.{}", flags.request.metric(), Counted(history.points_size(), "point"),
                   Counted(history.changes_size(), "change"),
                   hidden > 0 ? fmt::format(" --all shows {} dismissed.", hidden) : "")}};
  report.lines.insert(report.lines.end(), history.notes().begin(), history.notes().end());
  AddChangeLines(history.changes(), report);
  if (session.is_for_people()) report.tables.push_back(TrendTable(history));
  if (!session.is_for_people() || history.series_size() == 1)
    report.tables.push_back(PointTable(history, /*in_full=*/!session.is_for_people()));
  session.Print(history, report);
  return absl::OkStatus();
}

struct ChangesFlags {
  v1::ListChangesRequest request;
  bool all = false;
};

absl::Status ListChanges(Session& session, const ChangesFlags& flags) {
  ASSIGN_OR_RETURN(v1::ListChangesResponse list,
                   session.server().CallForAllPages(&HistoryStub::ListChanges, flags.request));
  const int64_t hidden = DropChanges(*list.mutable_changes(), [&](const v1::Change& change) {
    return !flags.all && change.review() != v1::REVIEW_UNSPECIFIED;
  });
  std::stable_sort(list.mutable_changes()->begin(), list.mutable_changes()->end(),
                   [](const v1::Change& a, const v1::Change& b) {
                     return std::pair(a.history_order(), a.place()) >
                            std::pair(b.history_order(), b.place());
                   });
  Report report{{fmt::format("{}{}.{}{}", Counted(list.changes_size(), "change"),
                             flags.all ? "" : " to review",
                             list.changes().empty() || flags.all
                                 ? ""
                                 : " `fabscope accept RUN` or `fabscope dismiss RUN` closes one.",
                             hidden > 0 ? fmt::format(" --all shows {} reviewed.", hidden) : "")}};
  for (const std::string& note : std::set(list.notes().begin(), list.notes().end()))
    report.lines.push_back(note);
  if (session.is_for_people()) {
    AddChangeLines(list.changes(), report);
  } else {
    report.tables.push_back(ChangeTable(list.changes()));
  }
  session.Print(list, report);
  return absl::OkStatus();
}

void AddScopeOptions(CLI::App& command, v1::HistoryScope& scope) {
  AddTextOption(command, "--test", "Only this test", *scope.mutable_test());
  AddTextOption(command, "--filter", "Only these runs, as in `fabscope runs`",
                *scope.mutable_filter());
  AddRepeatedOption(command, "--group-by", "A series for each branch, or each value of a label",
                    [&scope](const std::string& key) { scope.add_group_by(key); })
      ->type_name("branch|labels.KEY");
  AddIntegerOption<int>(command, "--max-runs", "Look at the newest so many runs of each test",
                        [&scope](int count) { scope.set_max_runs(count); });
}

}  // namespace

void AddHistoryCommands(Commands& commands) {
  const auto tests = commands.Add("tests", "List a project's tests", "--project radar", ListTests);
  AddProjectOption(tests.command, *tests.flags.mutable_parent());

  const auto series = commands.Add("series", "List the metrics and subjects that have a history",
                                   "--project radar --test fft --metric-prefix cu.", ListSeries);
  AddProjectOption(series.command, *series.flags.mutable_parent());
  AddTextOption(series.command, "--test", "Only this test", *series.flags.mutable_test());
  AddTextOption(series.command, "--metric-prefix", "Only metrics that start so",
                *series.flags.mutable_metric_prefix());

  const auto history =
      commands.Add("history", "Follow a metric over the runs, and say where it changed",
                   "--project radar --test fft --metric cu.total_ms --subject fft_1", ShowHistory);
  v1::GetHistoryRequest& request = history.flags.request;
  AddProjectOption(history.command, *request.mutable_parent());
  AddTextOption(history.command, "--metric", "The metric, as NAME or NAME[SUBJECT]",
                [&request](const std::string& text) {
                  const MetricName name = ParseMetricName(text);
                  request.set_metric(name.metric);
                  if (name.subject) request.set_subject(*name.subject);
                })
      ->required();
  AddTextOption(history.command, "--subject", "Only this subject, such as a kernel",
                [&request](const std::string& subject) { request.set_subject(subject); });
  AddScopeOptions(history.command, *request.mutable_scope());
  AddSourceOption(history.command, {"reported", "trace", "user"},
                  [&request](v1::Source source) { request.set_source(source); });
  history.command.add_flag("--all", history.flags.all, "Also show dismissed changes");

  const auto changes =
      commands.Add("changes", "List where any metric changed its level, or drifted",
                   "--project radar", ListChanges);
  AddProjectOption(changes.command, *changes.flags.request.mutable_parent());
  AddScopeOptions(changes.command, *changes.flags.request.mutable_scope());
  changes.command.add_flag("--all", changes.flags.all, "Also show accepted and dismissed changes");
}

}  // namespace fabscope::cli
