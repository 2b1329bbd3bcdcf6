#include "server/service/calls/build_calls.h"

#include "base/status.h"
#include "server/analysis/builds/report.h"
#include "server/service/open_run.h"

namespace fabscope {

absl::StatusOr<v1::BuildReport> GetBuildReport(const Call& call,
                                               const v1::GetBuildReportRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(call, request.run()));
  if (!run.profile().has_build() && run.profile().files().empty()) {
    return Fail(
        v1::ERROR_REASON_NO_DATA,
        "{} has no files, so it has no report of a build; `fabscope show` says whether it failed",
        run.name());
  }
  if (!run.profile().has_build()) {
    return Fail(v1::ERROR_REASON_NO_DATA,
                "{} has no report of a build; upload the folder that HLS, Vivado or v++ wrote, as "
                "in `fabscope upload RUN_FOLDER _x`",
                run.name());
  }
  ASSIGN_OR_RETURN(const Tables traced, run.TracedTables(call));
  v1::BuildReport report = build::MakeBuildReport(run.profile(), traced);
  report.set_run(run.name());
  return report;
}

}  // namespace fabscope
