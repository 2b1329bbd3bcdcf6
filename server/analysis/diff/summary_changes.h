// What differs between the summaries and the metrics of two runs.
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

// Figures are compared within one source. Where both runs have a trace, those that the table of
// names has too are left out. `subjects` are patterns to choose by.
std::vector<MetricChange> CompareMetrics(
    const DiffPlan& plan, const Both<std::vector<v1::Metric>>& metrics,
    const google::protobuf::RepeatedPtrField<std::string>& subjects);

}  // namespace fabscope::diff
