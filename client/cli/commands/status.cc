// `status` and `badge`.
#include <ctime>

#include "base/enum_words.h"
#include "client/cli/commands/commands.h"
#include "client/cli/render/value_text.h"
#include "fabscope/v1/dashboard.grpc.pb.h"
#include "present/figures.h"
#include "present/history_text.h"

namespace fabscope::cli {
namespace {

std::string AgeText(const v1::TestStatus& test) {
  if (!test.has_last_run_time()) return "";
  const int64_t minutes =
      std::max<int64_t>(std::time(nullptr) - test.last_run_time().seconds(), 0) / 60;
  const int64_t hours = minutes / 60;
  const std::string age = hours < 2    ? fmt::format("{} min", minutes)
                          : hours < 48 ? fmt::format("{} h", hours)
                                       : Counted(hours / 24, "day");
  return age + (test.overdue() ? " ago, OVERDUE" : " ago");
}

std::string TimingText(const v1::TestStatus& test) {
  std::vector<std::string> parts;
  if (test.has_timing_met()) parts.emplace_back(test.timing_met() ? "met" : "missed");
  if (test.has_wns_ns()) parts.push_back(fmt::format("slack {} ns", test.wns_ns()));
  return fmt::to_string(fmt::join(parts, ", "));
}

// The bars span a tenth of the figure at least, so that noise looks like noise.
std::string TrendText(const v1::StatusFigure& figure) {
  const auto [low, high] = std::ranges::minmax(figure.trend());
  const double range =
      std::max<double>({high - low, std::abs(high) / 10, std::numeric_limits<float>::min()});
  std::string text;
  for (const float value : figure.trend()) text += BarText(0.1 + 0.9 * (value - low) / range);
  return text;
}

std::string VerdictText(const v1::TestStatus& test) {
  if (test.outcome() == v1::CHECK_OUTCOME_PASSED && test.open_regression_count() > 0)
    return "passed, but regressed earlier";
  return test.outcome() == v1::CHECK_OUTCOME_SKIPPED ? "not judged" : PhraseOf(test.outcome());
}

// A row for each figure. People read a test's own cells once.
v1::Table StatusTable(const v1::ProjectStatus& status, bool is_for_people) {
  v1::Table table = MakeTable("status", "", v1::SOURCE_UNSPECIFIED,
                              {{"test", "Test"},
                               {"outcome", "Verdict"},
                               {"last_run", "Last run"},
                               {"timing", "Timing"},
                               {"open_changes", "Open changes"},
                               {"figure", "Figure"},
                               {"value", "Value"},
                               {"unit", "Unit"},
                               {"trend", "Trend"}});
  for (const v1::TestStatus& test : status.tests()) {
    std::vector<Cell> own = {test.cohort().text(), VerdictText(test), AgeText(test),
                             TimingText(test), test.open_change_count()};
    for (const v1::StatusFigure& figure : test.figures()) {
      std::vector<Cell> cells = own;
      cells.insert(cells.end(), {FigureName(figure.metric(), figure.subject()) +
                                     (figure.of_earlier_commit() ? " (of an earlier commit)" : ""),
                                 figure.value(), figure.unit(), TrendText(figure)});
      AddRow(table, cells);
      if (is_for_people) own.assign(own.size(), "");
    }
    own.insert(own.end(), {"", Cell(), "", ""});
    if (test.figures().empty()) AddRow(table, own);
    if (!test.reason().empty()) AddNote(table, test.cohort().text() + ": " + test.reason());
    for (const v1::OpenChange& change : test.open_changes())
      AddNote(table, fmt::format("{}, at {}: {}", test.cohort().text(), ShortRunName(change.run()),
                                 change.text()));
  }
  for (const std::string& note : status.notes()) AddNote(table, note);
  return table;
}

absl::Status ShowStatus(Session& session, const v1::GetStatusRequest& request) {
  ASSIGN_OR_RETURN(const v1::ProjectStatus status,
                   session.server().Call(&v1::DashboardService::Stub::GetStatus, request));
  session.Print(
      status, {{status.text(), status.link()}, {}, {StatusTable(status, session.is_for_people())}});
  return absl::OkStatus();
}

absl::Status PrintBadge(Session& session, const v1::GetBadgeRequest& request) {
  return session.server().Stream(
      &v1::DashboardService::Stub::GetBadge, request,
      [](const v1::FileChunk& chunk) { fmt::print("{}", chunk.data()); });
}

}  // namespace

void AddStatusCommands(Commands& commands) {
  const auto status = commands.Add("status", "Say how each test stands on its base branch",
                                   "--project radar", ShowStatus);
  AddProjectOption(status.command, *status.flags.mutable_parent());
  AddTextOption(status.command, "--test", "Only this test", *status.flags.mutable_test());
  const auto badge = commands.Add("badge", "Print a project's status as an SVG image",
                                  "--project radar --test fft", PrintBadge);
  AddProjectOption(badge.command, *badge.flags.mutable_parent());
  AddTextOption(badge.command, "--test", "Only this test", *badge.flags.mutable_test());
}

}  // namespace fabscope::cli
