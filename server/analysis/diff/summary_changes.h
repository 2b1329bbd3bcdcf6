// What differs between the phases and the transfers of two runs.
#pragma once

#include "server/analysis/diff/evidence.h"

namespace fabscope::diff {

inline constexpr std::string_view kActivePhase = "active window";
// Stands in for the active window where no transfer or kernel is traced.
inline constexpr std::string_view kSpannedPhase = "first to last span";

// From the first start to the last end of some spans.
struct Extent {
  int64_t start = INT64_MAX;
  int64_t end = INT64_MIN;
};

// Fills in the phases and transfers from each run's recomputed tables, or failing those from
// `extents`.
void ComparePhases(const Both<Tables>& traced, Both<Extent> extents, Evidence& evidence);

}  // namespace fabscope::diff
