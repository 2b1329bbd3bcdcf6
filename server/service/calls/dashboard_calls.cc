#include "server/service/calls/dashboard_calls.h"

#include <set>

#include "base/status.h"
#include "base/text.h"
#include "present/history_text.h"
#include "server/analysis/history/badge.h"
#include "server/analysis/history/run_table.h"
#include "server/catalog/catalog.h"
#include "server/service/open_run.h"
#include "server/service/request_checks.h"
#include "server/service/run_filter.h"
#include "server/service/status/project_status.h"
#include "server/store/series.h"

namespace fabscope {
namespace {

constexpr int32_t kRunsOfTable = 1000;

absl::Status CheckTableRequest(const v1::GetRunTableRequest& request, const Limits& limits) {
  constexpr int kMostAsked = 100;
  if (request.max_runs() < 0 || request.max_runs() > limits.history_runs)
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "a table has up to {} runs", limits.history_runs);
  if (request.metrics_size() > kMostAsked || request.where_size() > kMostAsked)
    return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED, "a table has up to {} metrics and bounds",
                kMostAsked);
  if (request.pareto() && request.metrics().empty())
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "name the metrics that the front is of");
  for (const v1::MetricColumn& column : request.metrics()) {
    if (column.metric().empty())
      return Fail(v1::ERROR_REASON_BAD_REQUEST, "a column needs a metric");
    RETURN_IF_ERROR(CheckTexts("a name", {column.metric(), column.subject()}, limits));
    RETURN_IF_ERROR(CheckEnum(column.better()));
  }
  v1::Policy bounds;
  *bounds.mutable_budgets() = request.where();
  return CheckPolicy(bounds, limits);
}

// Of a MetricColumn or a Budget. A typing error must not pass for a column without figures.
absl::Status AddSeriesOf(const Call& call, int64_t project, const auto& asked,
                         std::set<int64_t>& ids) {
  SeriesQuery query{
      .project = project, .metric = asked.metric(), .limit = call.limits().history_points};
  if (asked.has_subject()) query.subject = asked.subject();
  ASSIGN_OR_RETURN(const std::vector<StoredSeries> found, SelectSeries(call.database(), query));
  if (found.empty()) {
    return Fail(v1::ERROR_REASON_NOT_FOUND, "no run has {}; `fabscope series` lists what there is",
                Excerpt(MetricText({query.metric, query.subject})));
  }
  for (const StoredSeries& series : found) ids.insert(series.id);
  query.metric = catalog::KindOfMetric(query.metric, v1::SOURCE_REPORTED).stage_metric;
  if (query.metric.empty()) return absl::OkStatus();
  query.subject.reset();
  ASSIGN_OR_RETURN(const std::vector<StoredSeries> stages, SelectSeries(call.database(), query));
  for (const StoredSeries& series : stages) ids.insert(series.id);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::ProjectStatus> GetStatus(const Call& call, const v1::GetStatusRequest& request) {
  RETURN_IF_ERROR(CheckTexts("the test", {request.test()}, call.limits()));
  return StatusOfProject(call, request.parent(), request.test());
}

absl::Status GetBadge(const Call& call, const v1::GetBadgeRequest& request, const SendChunk& send) {
  RETURN_IF_ERROR(CheckTexts("the test", {request.test()}, call.limits()));
  ASSIGN_OR_RETURN(const v1::ProjectStatus status,
                   StatusOfProject(call, request.parent(), request.test()));
  v1::FileChunk chunk;
  chunk.set_filename("badge.svg");
  chunk.set_data(history::DrawBadge(status));
  return send(chunk);
}

absl::StatusOr<v1::RunTable> GetRunTable(const Call& call, const v1::GetRunTableRequest& request) {
  RETURN_IF_ERROR(CheckTableRequest(request, call.limits()));
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, request.parent()));
  std::set<int64_t> ids;
  for (const v1::MetricColumn& column : request.metrics())
    RETURN_IF_ERROR(AddSeriesOf(call, project.id, column, ids));
  for (const v1::Budget& bound : request.where())
    RETURN_IF_ERROR(AddSeriesOf(call, project.id, bound, ids));
  // No series has the id 0, while an empty list would stand for all.
  const std::vector<int64_t> series =
      ids.empty() ? std::vector<int64_t>{0} : std::vector(ids.begin(), ids.end());
  const auto read = [&](std::span<const StoredRun> runs) {
    return SelectHistory(call.database(), runs, series, call.limits().history_figures);
  };

  const int32_t most = request.max_runs() > 0 ? request.max_runs() : kRunsOfTable;
  RunQuery query{.project = project.name, .limit = most + 1};
  ASSIGN_OR_RETURN(query.conditions, ParseRunFilter(request.filter(), call.limits()));
  ASSIGN_OR_RETURN(std::vector<StoredRun> runs, SelectRuns(call.database(), query));
  const bool has_more = std::ssize(runs) > most;
  if (has_more) runs.pop_back();
  std::ranges::reverse(runs);
  for (StoredRun& stored : runs) stored.run = WithLink(call, std::move(stored.run));
  ASSIGN_OR_RETURN(RunHistory figures, read(runs));
  RunHistory baseline;
  if (!request.baseline_run().empty()) {
    if (!request.baseline_run().starts_with(request.parent() + "/"))
      return Fail(v1::ERROR_REASON_BAD_REQUEST,
                  "the run to compare with must be of the same project");
    ASSIGN_OR_RETURN(const StoredRun stored, LookUpRun(call, request.baseline_run()));
    ASSIGN_OR_RETURN(baseline, read({&stored, 1}));
  }
  ASSIGN_OR_RETURN(v1::RunTable table,
                   history::TabulateRuns(std::move(figures), baseline, request, project.policy));
  if (has_more)
    table.add_notes(fmt::format("Only the newest {} were read; narrow the filter, or ask for more.",
                                Counted(most, "run")));
  return table;
}

}  // namespace fabscope
