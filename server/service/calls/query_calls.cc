#include "server/service/calls/query_calls.h"

#include "server/analysis/history/traits.h"
#include "server/analysis/sql/query.h"
#include "server/analysis/summary/summary.h"
#include "server/service/open_run.h"
#include "server/store/points.h"

namespace fabscope {

absl::StatusOr<v1::QueryResult> QueryRun(const Call& call, const v1::QueryRunRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(call, request.run()));
  const StoredTrace trace = run.Trace(call);
  const auto summary = [&]() -> absl::StatusOr<Tables> {
    ASSIGN_OR_RETURN(const Tables whole_run, run.TracedTables(call));
    ASSIGN_OR_RETURN(v1::Summary best, Summarize(trace, whole_run, {}));
    return std::move(*best.mutable_tables());
  };
  const auto metrics = [&]() -> absl::StatusOr<std::vector<v1::Metric>> {
    ASSIGN_OR_RETURN(
        std::vector<v1::Metric> all,
        SelectPoints(call.database(), run.stored.id, v1::SOURCE_UNSPECIFIED, 0, INT32_MAX));
    for (v1::Metric& metric : all) history::DescribeMetric({}, metric);
    return all;
  };
  ASSIGN_OR_RETURN(v1::QueryResult result,
                   run.Blame(sql::AnswerQuery(trace, {summary, metrics}, request.sql(),
                                              call.limits(), call.cancellation)));
  result.set_run(run.name());
  return result;
}

}  // namespace fabscope
