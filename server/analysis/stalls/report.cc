#include "server/analysis/stalls/report.h"

#include "base/status.h"
#include "server/analysis/stalls/diagnosis.h"
#include "server/analysis/stalls/stall_list.h"
#include "server/analysis/summary/tile_tables.h"
#include "server/analysis/trace/trigger.h"
#include "server/catalog/aie.h"
#include "server/catalog/capture_advice.h"
#include "server/model/diagnostic_kinds.h"

namespace fabscope::stalls {

absl::StatusOr<v1::Window> WindowInCycles(const TraceReader& trace, v1::Window window) {
  if (window.clock().empty()) window.set_clock(ArrayClock(trace.profile()));
  return ResolveWindow(trace, std::move(window));
}

absl::StatusOr<v1::StallReport> ReportStalls(const TraceReader& trace, Tables traced,
                                             const v1::Window& asked) {
  const Profile& profile = trace.profile();
  const bool is_partial = asked.ByteSizeLong() > 0;
  if (is_partial) {
    if (ArrayClock(profile).empty())
      return Fail(v1::ERROR_REASON_NO_DATA,
                  "the run has no AI Engine trace, so there is no window to choose");
    ASSIGN_OR_RETURN(const v1::Window window, WindowInCycles(trace, asked));
    ASSIGN_OR_RETURN(const Selection selection, Selection::Of(profile, window, {}));
    traced.Clear();
    RETURN_IF_ERROR(AddTileTables(trace, selection, traced));
  }
  v1::StallReport report;
  ASSIGN_OR_RETURN(*report.mutable_diagnosis(), Diagnose(trace));
  if (is_partial)
    report.mutable_diagnosis()->add_inferred(
        "The verdict is about the whole trace; the window narrows only the tables.");
  for (const std::string_view id :
       {table_id::kTiles, table_id::kTileSteady, table_id::kFifoWaits, table_id::kTileFunctions,
        table_id::kTileStalls, table_id::kTileStatus}) {
    for (const Tables* tables : {&std::as_const(traced), &profile.reported_tables()}) {
      const v1::Table* table = is_partial && tables != &traced ? nullptr : FindTable(*tables, id);
      if (table != nullptr) *report.add_tables() = *table;
    }
  }
  if (FindTable(report.tables(), table_id::kTiles) == nullptr) {
    v1::Table& empty = *report.add_tables() =
        MakeTable(table_id::kTiles, "Tiles", v1::SOURCE_UNSPECIFIED, {});
    empty.set_empty_reason(is_partial
                               ? "No core is traced in this window."
                               : "Stall percentages are unknown: no core was traced with times. " +
                                     AdviceOnCapture(profile, Capture::kCoreStalls));
  }
  if (profile.environment().has_delay()) *report.mutable_delay() = profile.environment().delay();
  for (const v1::Diagnostic& found : profile.diagnostics()) {
    if (found.severity() != v1::SEVERITY_INFO && found.code() != kHang.code)
      report.add_warnings(found.file() + (found.file().empty() ? "" : ": ") + found.message());
  }
  return report;
}

}  // namespace fabscope::stalls
