#include "server/service/calls/history_calls.h"

#include "base/status.h"
#include "base/text.h"
#include "present/history_text.h"
#include "server/analysis/history/builds.h"
#include "server/analysis/history/changes.h"
#include "server/analysis/history/loops.h"
#include "server/analysis/history/points.h"
#include "server/analysis/history/set_up_notes.h"
#include "server/analysis/history/traits.h"
#include "server/catalog/catalog.h"
#include "server/catalog/xrt.h"
#include "server/service/open_run.h"
#include "server/service/paging.h"
#include "server/service/request_checks.h"
#include "server/service/scope_reader.h"
#include "server/store/series.h"

namespace fabscope {
namespace {

constexpr int32_t kRunsOfHistory = 1000;
constexpr int32_t kRunsOfChanges = 300;
constexpr std::string_view kLoopPrefix = "loop.";

absl::Status AddChanges(const Call& call, const ScopeReader& reader, const CohortRuns& cohort,
                        std::vector<v1::Change> found,
                        google::protobuf::RepeatedPtrField<v1::Change>& changes) {
  CommitSet measured;
  for (const StoredRun& stored : cohort.runs) {
    if (history::WhyLeftOut(stored.run).empty()) measured.insert(stored.run.git().id());
  }
  for (v1::Change& change : found) {
    RETURN_IF_ERROR(call.cancellation.Check());
    *change.mutable_cohort() = cohort.cohort;
    const absl::StatusOr<OpenedRun> before = OpenRun(call, change.previous_run());
    const absl::StatusOr<OpenedRun> after = OpenRun(call, change.run());
    // The change stands without its notes, even if one of the runs is damaged or just deleted.
    if (before.ok() && after.ok()) {
      for (std::string& note : history::SetUpNotes(before->profile(), after->profile()))
        change.add_notes(std::move(note));
      ASSIGN_OR_RETURN(*change.mutable_range(),
                       reader.lineage().RangeBetween(before->stored.run, after->stored.run,
                                                     measured, reader.project().policy));
    }
    // No one commit holds a drift.
    if (change.has_drift()) {
      change.mutable_range()->clear_next_commit();
      change.mutable_range()->clear_next_commit_url();
    }
    *changes.Add() = std::move(change);
  }
  return absl::OkStatus();
}

// The cohort's figures in the series of its test that the query finds.
absl::StatusOr<RunHistory> ReadOtherSeries(const Call& call, SeriesQuery query,
                                           const CohortRuns& cohort) {
  query.test = cohort.cohort.test();
  query.subject.reset();
  ASSIGN_OR_RETURN(const std::vector<StoredSeries> found, SelectSeries(call.database(), query));
  std::vector<int64_t> ids(found.size());
  std::ranges::transform(found, ids.begin(), &StoredSeries::id);
  return SelectHistory(call.database(), cohort.runs, ids, call.limits().history_figures);
}

// A new loop may take an old one's name, and the step between the two is no change.
absl::StatusOr<RunHistory> FollowLoops(const Call& call, const SeriesQuery& asked,
                                       const CohortRuns& cohort) {
  const SeriesQuery of_loops{.project = asked.project,
                             .metric_prefix = std::string(kLoopPrefix),
                             .limit = call.limits().history_figures};
  ASSIGN_OR_RETURN(RunHistory loops, ReadOtherSeries(call, of_loops, cohort));
  return history::FollowLoopsOfMetric(std::move(loops), asked.metric, asked.subject);
}

// Most histories have no change, and need no counts of calls to say what it means.
absl::StatusOr<std::vector<v1::Change>> ChangesOfMetric(const Call& call, SeriesQuery query,
                                                        const CohortRuns& cohort,
                                                        const RunHistory& figures,
                                                        const v1::Policy& policy) {
  std::vector<v1::Change> changes = history::FindChangesOfMetric(figures, {}, policy);
  if (changes.empty()) return changes;
  if (query.metric.starts_with(kLoopPrefix) &&
      figures.series.begin()->first.source == v1::SOURCE_REPORTED) {
    ASSIGN_OR_RETURN(const RunHistory loops, FollowLoops(call, query, cohort));
    return loops.series.empty() ? changes : history::FindChangesOfMetric(loops, {}, policy);
  }
  const std::string own_count = catalog::KindOfMetric(query.metric, v1::SOURCE_USER).calls.count;
  query.test = cohort.cohort.test();
  query.subject.reset();
  std::vector<int64_t> ids;
  for (const std::string& metric : {own_count, std::string(metric_id::kKernelEnqueues)}) {
    if (metric.empty()) continue;
    query.metric = metric;
    ASSIGN_OR_RETURN(const std::vector<StoredSeries> found, SelectSeries(call.database(), query));
    for (const StoredSeries& series : found) ids.push_back(series.id);
  }
  if (ids.empty()) return changes;
  ASSIGN_OR_RETURN(const RunHistory counts,
                   SelectHistory(call.database(), cohort.runs, ids, call.limits().history_figures));
  return history::FindChangesOfMetric(figures, counts, policy);
}

// One line through a build's figures of several stages would show changes that are none.
absl::Status KeepOneStage(const Call& call, SeriesQuery query, const CohortRuns& cohort,
                          RunHistory& figures, v1::History& answer) {
  query.metric = catalog::KindOfMetric(query.metric, v1::SOURCE_REPORTED).stage_metric;
  if (query.metric.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const RunHistory stages, ReadOtherSeries(call, query, cohort));
  const std::string note = history::KeepNewestStage(stages, figures);
  if (!note.empty()) answer.add_notes(note);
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
    for (const CohortRuns& cohort : cohorts) {
      ASSIGN_OR_RETURN(RunHistory figures, SelectHistory(call.database(), cohort.runs, ids, room));
      for (const auto& [name, values] : figures.series) room -= std::ssize(values);
      history::DropOtherSources(figures);
      RETURN_IF_ERROR(KeepOneStage(call, query, cohort, figures, answer));
      reader.NoteIfReadingsDiffer(figures);
      history::AddPoints(figures, cohort.cohort, policy, answer);
      ASSIGN_OR_RETURN(std::vector<v1::Change> changes,
                       ChangesOfMetric(call, query, cohort, figures, policy));
      RETURN_IF_ERROR(
          AddChanges(call, reader, cohort, std::move(changes), *answer.mutable_changes()));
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
    for (const CohortRuns& cohort : cohorts) {
      ASSIGN_OR_RETURN(RunHistory figures, SelectHistory(call.database(), cohort.runs, {},
                                                         call.limits().history_figures));
      reader.NoteIfReadingsDiffer(figures);
      RETURN_IF_ERROR(AddChanges(call, reader, cohort,
                                 history::FindChanges(std::move(figures), reader.project().policy),
                                 *response.mutable_changes()));
    }
  }
  if (page.offset() == 0 && next == tests.size()) reader.NoteIfTooFewRuns();
  response.mutable_notes()->Add(reader.notes().begin(), reader.notes().end());
  if (next < tests.size())
    response.set_next_page_token(page.NextToken({static_cast<int64_t>(next)}));
  return response;
}

}  // namespace fabscope
