#include "server/service/calls/summary_calls.h"

#include "base/status.h"
#include "server/analysis/summary/summary.h"
#include "server/service/open_run.h"
#include "server/service/request_checks.h"

namespace fabscope {

absl::StatusOr<v1::Summary> GetSummary(const Call& call, const v1::GetSummaryRequest& request) {
  RETURN_IF_ERROR(CheckSpanFilter(request.filter(), call.limits()));
  ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(call, request.run()));
  ASSIGN_OR_RETURN(const auto whole_run, run.ReadShared<stored::v1::TraceTables>(call));
  std::shared_ptr<const stored::v1::Slices> slices;
  if (request.omit_percentiles() && run.profile().has_slices() && !run.stored.run.pruned()) {
    ASSIGN_OR_RETURN(slices, run.ReadShared<stored::v1::Slices>(call));
  }
  ASSIGN_OR_RETURN(v1::Summary summary, run.Blame(Summarize(run.Trace(call), whole_run->tables(),
                                                            request, slices.get())));
  summary.set_run(run.name());
  return summary;
}

}  // namespace fabscope
