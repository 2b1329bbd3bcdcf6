#include "server/service/calls/history_calls.h"

#include "base/status.h"
#include "base/text.h"
#include "present/history_text.h"
#include "server/analysis/history/changes.h"
#include "server/analysis/history/points.h"
#include "server/analysis/history/readings.h"
#include "server/analysis/history/set_up_notes.h"
#include "server/analysis/history/shifts.h"
#include "server/analysis/history/traits.h"
#include "server/service/cohorts.h"
#include "server/service/open_run.h"
#include "server/service/paging.h"
#include "server/service/request_checks.h"
#include "server/service/run_filter.h"
#include "server/store/series.h"

namespace fabscope {
namespace {

constexpr int32_t kRunsOfHistory = 1000;
constexpr int32_t kRunsOfChanges = 300;

// Reads the cohorts within one test, platform and target.
class ScopeReader {
 public:
  static absl::StatusOr<ScopeReader> Of(const Call& call, const std::string& parent,
                                        const v1::HistoryScope& scope, int32_t usual_runs) {
    RETURN_IF_ERROR(CheckHistoryScope(scope, call.limits()));
    ScopeReader reader(call);
    ASSIGN_OR_RETURN(reader.project_, OpenProject(call, parent));
    ASSIGN_OR_RETURN(reader.conditions_, ParseRunFilter(scope.filter(), call.limits()));
    reader.group_keys_ = GroupKeys(reader.project_.policy, scope.group_by());
    reader.max_runs_ = scope.max_runs() > 0 ? scope.max_runs() : usual_runs;
    return reader;
  }

  const OpenedProject& project() const { return project_; }
  const std::vector<std::string>& notes() const { return notes_; }

  // Once all is read: an empty list of changes must not pass for good news if none could show.
  void NoteIfTooFewRuns() {
    if (most_runs_ == 0 && !conditions_.empty()) {
      Note("No run matches the filter; `fabscope runs` shows their labels.");
    } else if (most_runs_ < history::kLeastPoints) {
      Note(fmt::format(
          "No change can show in fewer than {} comparable runs; `fabscope diff` compares two.",
          history::kLeastPoints));
    }
  }

  void NoteIfReadingsDiffer(const RunHistory& figures) {
    if (!history::MixesReadings(figures)) return;
    Note(
        "Some of these runs were read by an older importer; see `fabscope refresh-status`. A step "
        "between them and the others may be a correction, so it is not reported as a change.");
  }

  // Only runs that have one of `series`, if there are any.
  absl::StatusOr<std::vector<CohortRuns>> Read(const v1::Cohort& whole,
                                               const std::vector<int64_t>& series) {
    RETURN_IF_ERROR(call_.cancellation.Check());
    RunQuery query = QueryOfCohort(project_, whole, conditions_);
    query.with_series = series;
    query.limit = max_runs_ + 1;
    if (std::ranges::count(group_keys_, "branch") == 0) {
      ASSIGN_OR_RETURN(const bool hides_runs,
                       KeepToBaseBranch(call_, project_, whole.test(), query));
      const std::string base = query.base_branch.value_or("");
      if (hides_runs) {
        Note(fmt::format("Only runs {} count; filter or group by branch to see the others.",
                         base.empty() ? "without a branch" : "of the branch " + base));
      }
    }
    ASSIGN_OR_RETURN(std::vector<StoredRun> runs, SelectRuns(call_.database(), query));
    if (std::ssize(runs) > max_runs_) {
      runs.pop_back();
      Note(fmt::format("Only the newest {} count.", Counted(max_runs_, "run")));
    }
    std::vector<CohortRuns> cohorts = SplitIntoCohorts(std::move(runs), group_keys_);
    for (const CohortRuns& cohort : cohorts) most_runs_ = std::max(most_runs_, cohort.runs.size());
    return cohorts;
  }

 private:
  explicit ScopeReader(const Call& call) : call_(call) {}

  void Note(std::string text) {
    if (std::ranges::count(notes_, text) == 0) notes_.push_back(std::move(text));
  }

  const Call& call_;
  OpenedProject project_;
  std::vector<RunCondition> conditions_;
  std::vector<std::string> group_keys_;
  int32_t max_runs_ = 0;
  // In any cohort that was read.
  size_t most_runs_ = 0;
  std::vector<std::string> notes_;
};

absl::Status AddChanges(const Call& call, const RunHistory& history, const v1::Cohort& cohort,
                        const v1::Policy& policy,
                        google::protobuf::RepeatedPtrField<v1::Change>& changes) {
  for (v1::Change& change : history::FindChanges(history, policy)) {
    RETURN_IF_ERROR(call.cancellation.Check());
    *change.mutable_cohort() = cohort;
    const absl::StatusOr<OpenedRun> before = OpenRun(call, change.previous_run());
    const absl::StatusOr<OpenedRun> after = OpenRun(call, change.run());
    // The change stands without its notes, even if one of the runs is damaged or just deleted.
    if (before.ok() && after.ok()) {
      for (std::string& note :
           history::SetUpNotes(before->profile.environment(), after->profile.environment()))
        change.add_notes(std::move(note));
    }
    *changes.Add() = std::move(change);
  }
  return absl::OkStatus();
}

absl::Status RefuseUnknownSeries(const Call& call, SeriesQuery query) {
  const std::string asked = Excerpt(MetricText({query.metric, query.subject}));
  query.subject.reset();
  query.source = v1::SOURCE_UNSPECIFIED;
  query.limit = 1;
  ASSIGN_OR_RETURN(const std::vector<StoredSeries> others, SelectSeries(call.database(), query));
  return Fail(v1::ERROR_REASON_NOT_FOUND,
              "no run{} has {}{}; `fabscope series` lists what there is",
              query.test.empty() ? "" : fmt::format(" of the test '{}'", Excerpt(query.test)),
              asked, others.empty() ? "" : ", though the metric has other subjects or sources");
}

}  // namespace

absl::StatusOr<v1::ListTestsResponse> ListTests(const Call& call,
                                                const v1::ListTestsRequest& request) {
  ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, request.parent()));
  ASSIGN_OR_RETURN(std::vector<v1::TestSummary> tests,
                   SelectTests(call.database(), project.id, ""));
  v1::ListTestsResponse response;
  response.set_next_page_token(page.Cut(tests));
  response.mutable_tests()->Add(tests.begin(), tests.end());
  return response;
}

absl::StatusOr<v1::ListSeriesResponse> ListSeries(const Call& call,
                                                  const v1::ListSeriesRequest& request) {
  RETURN_IF_ERROR(CheckTexts("a name", {request.test(), request.metric_prefix()}, call.limits()));
  ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, request.parent()));
  ASSIGN_OR_RETURN(std::vector<StoredSeries> list,
                   SelectSeries(call.database(), {.project = project.id,
                                                  .test = request.test(),
                                                  .metric_prefix = request.metric_prefix(),
                                                  .offset = page.offset(),
                                                  .limit = page.size() + 1}));
  v1::ListSeriesResponse response;
  if (page.Trim(list)) response.set_next_page_token(page.NextToken({page.offset() + page.size()}));
  for (auto& [id, series] : list) {
    history::DescribeSeries(project.policy, series);
    *response.add_series() = std::move(series);
  }
  return response;
}

absl::StatusOr<v1::History> GetHistory(const Call& call, const v1::GetHistoryRequest& request) {
  RETURN_IF_ERROR(CheckTexts("a name", {request.metric(), request.subject()}, call.limits()));
  RETURN_IF_ERROR(CheckEnum(request.source()));
  if (request.metric().empty())
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "name a metric; `fabscope series` lists them");
  ASSIGN_OR_RETURN(ScopeReader reader,
                   ScopeReader::Of(call, request.parent(), request.scope(), kRunsOfHistory));
  const v1::Policy& policy = reader.project().policy;
  int64_t room = call.limits().history_points;
  SeriesQuery query{.project = reader.project().id,
                    .test = request.scope().test(),
                    .metric = request.metric(),
                    .source = request.source(),
                    .limit = room + 1};
  if (request.has_subject()) query.subject = request.subject();
  ASSIGN_OR_RETURN(const std::vector<StoredSeries> found, SelectSeries(call.database(), query));
  if (found.empty()) return RefuseUnknownSeries(call, query);
  std::map<std::tuple<std::string, std::string, v1::Target>,
           std::pair<v1::Cohort, std::vector<int64_t>>>
      wholes;
  for (const auto& [id, series] : found) {
    const v1::Cohort& cohort = series.cohort();
    auto& [whole, ids] = wholes[{cohort.test(), cohort.platform(), cohort.target()}];
    whole = cohort;
    ids.push_back(id);
  }

  v1::History answer;
  for (const auto& [key, entry] : wholes) {
    const auto& [whole, ids] = entry;
    ASSIGN_OR_RETURN(const std::vector<CohortRuns> cohorts, reader.Read(whole, ids));
    for (const auto& [cohort, runs] : cohorts) {
      ASSIGN_OR_RETURN(RunHistory figures, SelectHistory(call.database(), runs, ids, room));
      for (const auto& [name, values] : figures.series) room -= std::ssize(values);
      history::DropOtherSources(figures);
      reader.NoteIfReadingsDiffer(figures);
      history::AddPoints(figures, cohort, policy, answer);
      RETURN_IF_ERROR(AddChanges(call, figures, cohort, policy, *answer.mutable_changes()));
    }
  }
  answer.mutable_notes()->Add(reader.notes().begin(), reader.notes().end());
  return answer;
}

absl::StatusOr<v1::ListChangesResponse> ListChanges(const Call& call,
                                                    const v1::ListChangesRequest& request) {
  constexpr size_t kTestsPerPage = 20;
  ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ASSIGN_OR_RETURN(ScopeReader reader,
                   ScopeReader::Of(call, request.parent(), request.scope(), kRunsOfChanges));
  ASSIGN_OR_RETURN(const std::vector<v1::TestSummary> tests,
                   SelectTests(call.database(), reader.project().id, request.scope().test()));
  if (tests.empty() && !request.scope().test().empty()) {
    return Fail(v1::ERROR_REASON_NOT_FOUND, "there is no test '{}'; `fabscope tests` lists them",
                Excerpt(request.scope().test()));
  }
  v1::ListChangesResponse response;
  size_t next = page.offset();
  for (const size_t end = std::min(next + kTestsPerPage, tests.size());
       next < end && response.changes_size() < page.size(); ++next) {
    ASSIGN_OR_RETURN(const std::vector<CohortRuns> cohorts, reader.Read(tests[next].cohort(), {}));
    for (const auto& [cohort, runs] : cohorts) {
      ASSIGN_OR_RETURN(RunHistory figures,
                       SelectHistory(call.database(), runs, {}, call.limits().history_figures));
      history::DropOtherSources(figures);
      reader.NoteIfReadingsDiffer(figures);
      RETURN_IF_ERROR(
          AddChanges(call, figures, cohort, reader.project().policy, *response.mutable_changes()));
    }
  }
  if (page.offset() == 0 && next == tests.size()) reader.NoteIfTooFewRuns();
  response.mutable_notes()->Add(reader.notes().begin(), reader.notes().end());
  if (next < tests.size())
    response.set_next_page_token(page.NextToken({static_cast<int64_t>(next)}));
  return response;
}

}  // namespace fabscope
