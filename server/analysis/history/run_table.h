// Some metrics of many runs, side by side.
#pragma once

#include <absl/status/statusor.h>

#include "fabscope/v1/dashboard.pb.h"
#include "server/model/history.h"

namespace fabscope::history {

// `figures` are of any cohorts, oldest first. `baseline` has the run that the request names, if
// any.
absl::StatusOr<v1::RunTable> TabulateRuns(RunHistory figures, const RunHistory& baseline,
                                          const v1::GetRunTableRequest& request,
                                          const v1::Policy& policy);

// The indices of the points that no other beats, where lower is better in every dimension.
std::vector<size_t> ParetoFront(const std::vector<std::vector<double>>& points);

}  // namespace fabscope::history
