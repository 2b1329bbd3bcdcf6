#include "server/service/calls/diagram_calls.h"

#include "base/status.h"
#include "server/analysis/diagram/diagram.h"
#include "server/catalog/capture_advice.h"
#include "server/service/open_run.h"

namespace fabscope {

absl::StatusOr<v1::Diagram> GetDiagram(const Call& call, const v1::GetDiagramRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(call, request.run()));
  const Flow flow = FlowOf(run.profile());
  if (run.profile().designs().empty() && flow != Flow::kXrt && flow != Flow::kSoftwareEmulation) {
    return Fail(v1::ERROR_REASON_NO_DATA, "{} has no FPGA design, so it has no system diagram{}",
                run.name(),
                run.profile().has_array() ? ". `fabscope graph` shows an AI Engine's graph" : "");
  }
  if (run.profile().designs().empty()) {
    return Fail(v1::ERROR_REASON_NO_DATA,
                "no file of {} describes its design; name the xclbin too, as in `fabscope upload "
                "RUN_FOLDER design.xclbin`{}",
                run.name(),
                run.profile().has_array() ? ". `fabscope graph` shows an AI Engine's graph" : "");
  }
  ASSIGN_OR_RETURN(const Tables traced, run.TracedTables(call));
  v1::Diagram diagram = DrawDiagram(run.profile(), traced);
  diagram.set_run(run.name());
  return diagram;
}

}  // namespace fabscope
