#include "server/service/calls/stall_calls.h"

#include "base/status.h"
#include "present/figures.h"
#include "server/analysis/stalls/capture_plan.h"
#include "server/analysis/stalls/diagnosis.h"
#include "server/analysis/stalls/report.h"
#include "server/analysis/stalls/stall_list.h"
#include "server/catalog/capture_advice.h"
#include "server/service/bookmarks.h"
#include "server/service/open_run.h"

namespace fabscope {
namespace {

absl::StatusOr<OpenedRun> OpenArrayRun(const Call& call, const std::string& name) {
  ASSIGN_OR_RETURN(OpenedRun run, OpenRun(call, name));
  if (run.profile().has_array()) return run;
  if (std::ranges::count(run.profile().tracks(), v1::TRACK_ROLE_LAYER, &v1::Track::role) > 0) {
    return Fail(v1::ERROR_REASON_NO_DATA,
                "{} times layers, and shows nothing of cores; `fabscope summary` lists the layers",
                run.name());
  }
  const bool ended_badly =
      run.profile().aborted() || run.stored.run.status() == v1::RUN_STATUS_HUNG;
  return Fail(v1::ERROR_REASON_NO_DATA, "{} has no AI Engine file; {}", run.name(),
              ended_badly
                  ? "`fabscope show` says what is known of why it did not end"
                  : "`fabscope summary RUN --table cu_stalls` shows the stalls of compute units");
}

}  // namespace

absl::StatusOr<v1::StallReport> GetStallReport(const Call& call,
                                               const v1::GetStallReportRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun run, OpenArrayRun(call, request.run()));
  ASSIGN_OR_RETURN(Tables whole_run, run.TracedTables(call));
  ASSIGN_OR_RETURN(
      v1::StallReport report,
      run.Blame(stalls::ReportStalls(run.Trace(call), std::move(whole_run), request.window())));
  report.set_run(run.name());
  return report;
}

absl::StatusOr<v1::ListStallsResponse> ListStalls(const Call& call,
                                                  const v1::ListStallsRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun run, OpenArrayRun(call, request.run()));
  ASSIGN_OR_RETURN(const Page page, Page::Of(request, {run.import()}));
  const auto find = [&](size_t limit) -> absl::StatusOr<std::vector<v1::Stall>> {
    const StoredTrace trace = run.Trace(call);
    v1::ListStallsRequest resolved = request;
    ASSIGN_OR_RETURN(*resolved.mutable_window(), stalls::WindowInCycles(trace, request.window()));
    SpanSearch search{.limit = limit};
    if (!page.is_first()) search.beyond = {page.number(0), page.number(1)};
    return stalls::FindStalls(trace, resolved, search);
  };
  const auto position_after = [](const v1::Stall& last) {
    return std::vector<int64_t>{last.start(), last.id()};
  };
  ASSIGN_OR_RETURN(PageOfItems<v1::Stall> found,
                   run.Blame(FindPage<v1::Stall>(call, page, find, position_after)));
  v1::ListStallsResponse response;
  response.set_next_page_token(found.next_token);
  for (v1::Stall& stall : found.items) *response.add_stalls() = std::move(stall);
  if (run.profile().environment().has_delay())
    SetDelay(run.profile().environment().delay(), response);
  return response;
}

absl::StatusOr<v1::Diagnosis> ExplainStall(const Call& call,
                                           const v1::ExplainStallRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun run, OpenArrayRun(call, request.run()));
  return run.Blame(stalls::ExplainOneStall(run.Trace(call), request.id()));
}

absl::StatusOr<v1::Graph> GetGraph(const Call& call, const v1::GetGraphRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun run, OpenArrayRun(call, request.run()));
  if (run.profile().array().has_graph()) return run.profile().array().graph();
  return Fail(v1::ERROR_REASON_NO_DATA, "{} has no graph; {}", run.name(),
              HowToGetGraph(run.profile()));
}

absl::StatusOr<v1::CapturePlan> PlanCapture(const Call& call,
                                            const v1::PlanCaptureRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun run, OpenArrayRun(call, request.run()));
  return run.Blame(stalls::PlanNextCapture(run.Trace(call), request));
}

}  // namespace fabscope
