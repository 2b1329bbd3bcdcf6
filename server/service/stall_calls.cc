#include "server/service/stall_calls.h"

#include "base/status.h"
#include "server/analysis/stalls/capture_plan.h"
#include "server/analysis/stalls/diagnosis.h"
#include "server/analysis/stalls/stall_list.h"
#include "server/analysis/stalls/tile_tables.h"
#include "server/analysis/trigger.h"
#include "server/service/open_run.h"
#include "server/service/paging.h"

namespace fabscope {
namespace {

absl::StatusOr<OpenedRun> OpenArrayRun(const Call& call, const std::string& name) {
  ASSIGN_OR_RETURN(OpenedRun run, OpenRun(call, name));
  if (run.profile.has_array()) return run;
  return Fail(v1::ERROR_REASON_NO_DATA,
              "{} has no AI Engine file; `fabscope summary --table cu_stalls` shows the stalls of "
              "compute units",
              run.name());
}

// The host's axis is the main one of a run that has both.
absl::StatusOr<v1::Window> WindowInCycles(const TraceReader& trace, v1::Window window) {
  if (window.clock().empty()) window.set_clock(stalls::ArrayClock(trace.profile()));
  return ResolveWindow(trace, std::move(window));
}

absl::StatusOr<v1::StallReport> ReportStalls(const TraceReader& trace, Tables traced,
                                             const v1::Window& asked) {
  const Profile& profile = trace.profile();
  const bool is_partial = asked.ByteSizeLong() > 0;
  if (is_partial) {
    if (stalls::ArrayClock(profile).empty())
      return Fail(v1::ERROR_REASON_NO_DATA,
                  "the run has no AI Engine trace, so there is no window to choose");
    ASSIGN_OR_RETURN(const v1::Window window, WindowInCycles(trace, asked));
    ASSIGN_OR_RETURN(const Selection selection, Selection::Of(profile, window, {}));
    traced.Clear();
    RETURN_IF_ERROR(stalls::AddTileTables(trace, selection, traced));
  }
  v1::StallReport report;
  ASSIGN_OR_RETURN(*report.mutable_diagnosis(), stalls::Diagnose(trace));
  if (is_partial)
    report.mutable_diagnosis()->add_inferred(
        "The verdict is about the whole trace; the window narrows only the tables.");
  for (const std::string_view id : {"tiles", "tile_stalls", "tile_status"}) {
    for (const Tables* tables : {&std::as_const(traced), &profile.reported_tables()}) {
      const v1::Table* table = is_partial && tables != &traced ? nullptr : FindTable(*tables, id);
      if (table != nullptr) *report.add_tables() = *table;
    }
  }
  if (FindTable(report.tables(), "tiles") == nullptr) {
    v1::Table& empty = *report.add_tables() =
        MakeTable("tiles", "Tiles", v1::SOURCE_UNSPECIFIED, {});
    empty.set_empty_reason(
        is_partial ? "No core is traced in this window."
                   : "Stall percentages are unknown: no core was traced with times. Set "
                     "aie_trace=true under [Debug] in xrt.ini, or simulate with --dump-vcd.");
  }
  if (profile.environment().has_delay()) *report.mutable_delay() = profile.environment().delay();
  for (const v1::Diagnostic& found : profile.diagnostics()) {
    if (found.severity() != v1::SEVERITY_INFO && found.code() != "hang")
      report.add_warnings(found.file() + (found.file().empty() ? "" : ": ") + found.message());
  }
  return report;
}

}  // namespace

absl::StatusOr<v1::StallReport> GetStallReport(const Call& call,
                                               const v1::GetStallReportRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun run, OpenArrayRun(call, request.run()));
  ASSIGN_OR_RETURN(Tables whole_run, run.TracedTables(call));
  ASSIGN_OR_RETURN(
      v1::StallReport report,
      run.Blame(ReportStalls(run.Trace(call), std::move(whole_run), request.window())));
  report.set_run(run.name());
  return report;
}

absl::StatusOr<v1::ListStallsResponse> ListStalls(const Call& call,
                                                  const v1::ListStallsRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun run, OpenArrayRun(call, request.run()));
  ASSIGN_OR_RETURN(const Page page, Page::Of(request, {run.import()}));
  const StoredTrace trace = run.Trace(call);
  v1::ListStallsRequest resolved = request;
  ASSIGN_OR_RETURN(*resolved.mutable_window(), run.Blame(WindowInCycles(trace, request.window())));
  SpanSearch search{.limit = page.size() + size_t{1}};
  if (!page.is_first()) search.beyond = {page.number(0), page.number(1)};
  ASSIGN_OR_RETURN(std::vector<v1::Stall> found,
                   run.Blame(stalls::FindStalls(trace, resolved, search)));
  v1::ListStallsResponse response;
  if (page.Trim(found))
    response.set_next_page_token(page.NextToken({found.back().start(), found.back().id()}));
  response.mutable_stalls()->Add(found.begin(), found.end());
  if (run.profile.environment().has_delay())
    *response.mutable_delay() = run.profile.environment().delay();
  return response;
}

absl::StatusOr<v1::Diagnosis> ExplainStall(const Call& call,
                                           const v1::ExplainStallRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun run, OpenArrayRun(call, request.run()));
  return run.Blame(stalls::ExplainOneStall(run.Trace(call), request.id()));
}

absl::StatusOr<v1::Graph> GetGraph(const Call& call, const v1::GetGraphRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun run, OpenArrayRun(call, request.run()));
  if (run.profile.array().has_graph()) return run.profile.array().graph();
  return Fail(v1::ERROR_REASON_NO_DATA,
              "{} has no graph; upload Work/reports/compiler_report.json with the run", run.name());
}

absl::StatusOr<v1::CapturePlan> PlanCapture(const Call& call,
                                            const v1::PlanCaptureRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun run, OpenArrayRun(call, request.run()));
  return run.Blame(stalls::PlanNextCapture(run.Trace(call), request));
}

}  // namespace fabscope
