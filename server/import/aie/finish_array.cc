// What the AI Engine files of a run say together.
#include <algorithm>
#include <cmath>
#include <map>

#include "base/status.h"
#include "base/text.h"
#include "server/import/aie/delay.h"
#include "server/import/aie/formats.h"

namespace fabscope::aie {

absl::Status FinishArray(Import& import) {
  RETURN_IF_ERROR(ReadMlirDesign(import));
  Profile& profile = import.profile();
  const bool has_layers =
      std::ranges::count(profile.tracks(), v1::TRACK_ROLE_LAYER, &v1::Track::role) > 0;
  if (!profile.has_array() && !has_layers && import.options().ByteSizeLong() > 0) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "the upload has options for an AI Engine's trace, but no AI Engine file; add the "
                "trace, or leave the options out");
  }
  const double mhz =
      import.options().has_clock_mhz() ? import.options().clock_mhz() : profile.array().clock_mhz();
  for (v1::Clock& clock : *profile.mutable_clocks()) {
    if (clock.kind() != v1::CLOCK_KIND_CYCLES || mhz <= 0) continue;
    clock.set_period_ns_numerator(1'000'000);
    clock.set_period_ns_denominator(std::llround(1000 * mhz));
  }
  if (!profile.has_array()) return absl::OkStatus();
  stored::v1::Array& array = *profile.mutable_array();
  array.set_clock_mhz(mhz);
  std::map<std::pair<int32_t, int32_t>, std::string> kernels;
  for (const v1::GraphNode& node : array.graph().nodes()) {
    if (!node.has_tile()) continue;
    std::string& names = kernels[{node.tile().column(), node.tile().row()}];
    if (!names.empty()) names += " + ";
    names = ToText(names.append(node.name()));
  }
  // The runtime's warning does not say which of its streams filled up.
  const bool any_marked =
      std::ranges::count(profile.tracks(), kFullBufferLoss, &v1::Track::loss) > 0;
  for (v1::Track& track : *profile.mutable_tracks()) {
    if (track.role() != v1::TRACK_ROLE_TILE_EVENT) continue;
    if (track.has_tile() && track.kernel().empty())
      track.set_kernel(kernels[{track.tile().column(), track.tile().row()}]);
    if (array.buffer_full() && !any_marked) import.trace().MarkLoss(track.id(), kFullBufferLoss);
  }
  if (array.buffer_full()) {
    import.diagnostics().Count(kTraceBufferFull, {},
                               "the AI Engine's trace buffer filled up, so the trace ends before "
                               "the run did; `fabscope plan` says how to capture a later part");
  }
  ReportDelay(import);
  return absl::OkStatus();
}

}  // namespace fabscope::aie
