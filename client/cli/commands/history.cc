// `tests`, `series`, `history` and `changes`.
#include <set>

#include <fmt/format.h>

#include "base/enum_words.h"
#include "base/history_text.h"
#include "client/cli/change_report.h"
#include "client/cli/commands/commands.h"
#include "client/cli/run_table.h"
#include "fabscope/v1/history.grpc.pb.h"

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

// From the least to the greatest value. With many, each mark is the mean of some.
std::string Sparkline(const std::vector<double>& values) {
  constexpr std::array<std::string_view, 8> kMarks = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const size_t width = std::min<size_t>(values.size(), 40);
  const auto [least, greatest] = std::ranges::minmax(values);
  std::string line;
  for (size_t mark = 0; mark < width; ++mark) {
    const size_t first = mark * values.size() / width;
    const size_t end = (mark + 1) * values.size() / width;
    double height = 0;
    for (size_t i = first; i < end && greatest > least; ++i)
      height += (values[i] / 2 - least / 2) / (greatest / 2 - least / 2) /
                static_cast<double>(end - first);
    line += kMarks.at(height > 0 ? std::lround(7 * height) : 0);
  }
  return line;
}

v1::Table TrendTable(const v1::History& history) {
  std::vector<std::vector<double>> values(history.series_size());
  for (const v1::Point& point : history.points())
    values.at(point.series()).push_back(point.value());
  v1::Table table = MakeTable("trends", "", v1::SOURCE_UNSPECIFIED,
                              {{"cohort", "Test"},
                               {"subject", "Subject"},
                               {"source", "Source"},
                               {"points", "Points"},
                               {"first", "First"},
                               {"last", "Last"},
                               {"trend", "Trend"}});
  for (int i = 0; i < history.series_size(); ++i) {
    const v1::Series& series = history.series(i);
    const std::vector<double>& own = values[i];
    AddRow(table, {CohortText(series.cohort()), series.subject(), WordOf(series.source()),
                   own.size(), own.empty() ? Cell() : own.front(),
                   own.empty() ? Cell() : own.back(), own.empty() ? "" : Sparkline(own)});
  }
  table.set_empty_reason("No run matches.");
  return table;
}

// With the series of each point, or else only the newest points of the one series.
v1::Table PointTable(const v1::History& history, bool in_full) {
  constexpr size_t kNewest = 20;
  std::vector<const v1::Point*> points;
  for (const auto* list : {&history.points(), &history.left_out_points()}) {
    for (const v1::Point& point : *list) points.push_back(&point);
  }
  std::ranges::stable_sort(points, {}, [](const v1::Point* point) {
    return std::pair(point->series(), point->order());
  });
  v1::Table table = MakeTable("points", "", v1::SOURCE_UNSPECIFIED,
                              {{"order", "Order"},
                               {"run", "Run"},
                               {"commit", "Commit"},
                               {"value", "Value"},
                               {"repeats", "Repeats"},
                               {"left_out", "Left out"}});
  if (in_full) {
    for (const char* id :
         {"branch", "create_time", "test", "platform", "target", "group", "subject", "source"})
      AddColumn(table, {id, id});
  } else if (points.size() > kNewest) {
    points.erase(points.begin(), points.end() - kNewest);
    AddNote(table, "These are the newest points; --format csv lists all.");
  }
  for (const v1::Point* point : points) {
    std::vector<Cell> cells = {point->order(),
                               ShortRunName(point->run()),
                               in_full ? point->commit() : ShortCommit(point->commit()),
                               point->value(),
                               point->repeats(),
                               point->left_out()};
    if (in_full) {
      const v1::Series& series = history.series(point->series());
      const v1::Cohort& cohort = series.cohort();
      cells.insert(cells.end(),
                   {point->branch(), TimeText(point->create_time()), cohort.test(),
                    cohort.platform(), WordOf(cohort.target()), JoinedPairs(cohort.group()),
                    series.subject(), WordOf(series.source())});
    }
    AddRow(table, cells);
  }
  return table;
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
                   [](const v1::Change& a, const v1::Change& b) { return a.order() > b.order(); });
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
  command.add_option("--test", *scope.mutable_test(), "Only this test")->check(Utf8());
  command.add_option("--filter", *scope.mutable_filter(), "Only these runs, as in `fabscope runs`")
      ->check(Utf8());
  AddRepeatedOption(command, "--group-by", "A series for each branch, or each value of a label",
                    [&scope](const std::string& key) { scope.add_group_by(key); })
      ->type_name("branch|labels.KEY");
  command
      .add_option_function<int>(
          "--runs", [&scope](int count) { scope.set_max_runs(count); },
          "Look at the newest so many runs of each test")
      ->type_name("N");
}

}  // namespace

void AddHistoryCommands(Commands& commands) {
  const auto tests = commands.Add("tests", "List a project's tests", "--project radar", ListTests);
  AddProjectOption(tests.command, *tests.flags.mutable_parent());

  const auto series = commands.Add("series", "List the metrics and subjects that have a history",
                                   "--project radar --test fft --metric cu.", ListSeries);
  AddProjectOption(series.command, *series.flags.mutable_parent());
  series.command.add_option("--test", *series.flags.mutable_test(), "Only this test")
      ->check(Utf8());
  series.command
      .add_option("--metric", *series.flags.mutable_metric_prefix(), "Only metrics that start so")
      ->check(Utf8());

  const auto history =
      commands.Add("history", "Follow a metric over the runs, and say where it changed",
                   "--project radar --test fft --metric cu.total_ms --subject fft_1", ShowHistory);
  v1::GetHistoryRequest& request = history.flags.request;
  AddProjectOption(history.command, *request.mutable_parent());
  history.command
      .add_option_function<std::string>(
          "--metric",
          [&request](const std::string& text) {
            const MetricName name = ParseMetricName(text);
            request.set_metric(name.metric);
            if (name.subject) request.set_subject(*name.subject);
          },
          "The metric, as NAME or NAME[SUBJECT]")
      ->check(Utf8())
      ->required();
  history.command
      .add_option_function<std::string>(
          "--subject", [&request](const std::string& subject) { request.set_subject(subject); },
          "Only this subject, such as a kernel")
      ->check(Utf8());
  AddScopeOptions(history.command, *request.mutable_scope());
  AddSourceOption(history.command, {"reported", "trace", "user"},
                  [&request](v1::Source source) { request.set_source(source); });
  history.command.add_flag("--all", history.flags.all, "Also show dismissed changes");

  const auto changes =
      commands.Add("changes", "List the runs at which any metric changed its level",
                   "--project radar", ListChanges);
  AddProjectOption(changes.command, *changes.flags.request.mutable_parent());
  AddScopeOptions(changes.command, *changes.flags.request.mutable_scope());
  changes.command.add_flag("--all", changes.flags.all, "Also show accepted and dismissed changes");
}

}  // namespace fabscope::cli
