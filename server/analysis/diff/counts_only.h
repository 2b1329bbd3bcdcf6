// Between an emulator and hardware only counts mean anything: of calls, bytes, resources and
// cycles.
#pragma once

#include "server/analysis/diff/evidence.h"

namespace fabscope::diff {

// Makes every time and rate in the evidence unknown.
void KeepOnlyCounts(Evidence& evidence);

}  // namespace fabscope::diff
