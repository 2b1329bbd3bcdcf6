#include "server/service/calls/path_calls.h"

#include "base/status.h"
#include "server/analysis/path/report.h"
#include "server/service/open_run.h"

namespace fabscope {

absl::StatusOr<v1::CriticalPath> GetCriticalPath(const Call& call,
                                                 const v1::GetCriticalPathRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(call, request.run()));
  RETURN_IF_ERROR(CheckNotPruned(run.stored.run));
  ASSIGN_OR_RETURN(const Tables traced, run.TracedTables(call));
  ASSIGN_OR_RETURN(v1::CriticalPath answer, run.Blame(path::FindCriticalPath(
                                                run.Trace(call), traced, request, call.limits())));
  answer.set_run(run.name());
  return answer;
}

absl::StatusOr<v1::WhatIf> GetWhatIf(const Call& call, const v1::GetWhatIfRequest& request) {
  if (std::ssize(request.speed_ups()) + std::ssize(request.units()) > call.limits().filter_terms) {
    return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED,
                "a what-if has up to {} speed-ups and counts of units", call.limits().filter_terms);
  }
  ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(call, request.run()));
  RETURN_IF_ERROR(CheckNotPruned(run.stored.run));
  ASSIGN_OR_RETURN(const Tables traced, run.TracedTables(call));
  ASSIGN_OR_RETURN(v1::WhatIf answer,
                   run.Blame(path::Predict(run.Trace(call), traced, request, call.limits())));
  answer.set_run(run.name());
  return answer;
}

}  // namespace fabscope
