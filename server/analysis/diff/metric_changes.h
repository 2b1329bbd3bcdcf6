// What differs between the metrics of two runs.
#pragma once

#include "server/analysis/diff/evidence.h"

namespace fabscope::diff {

// Figures are compared within one source. Where both runs have a trace, those that the table of
// names has too are left out. `subjects` are patterns to choose by.
std::vector<MetricChange> CompareMetrics(
    const DiffPlan& plan, const Both<std::vector<v1::Metric>>& metrics,
    const google::protobuf::RepeatedPtrField<std::string>& subjects);

}  // namespace fabscope::diff
