// Joins the shifts of many metrics into the changes that people read.
#pragma once

#include "fabscope/v1/history.pb.h"
#include "server/model/history.h"

namespace fabscope::history {

// Oldest first, and without their cohort, range and notes on the set-up. The more series there are,
// the surer a shift must be to make a change.
std::vector<v1::Change> FindChanges(RunHistory history, const v1::Policy& policy);

// The same for the series of one metric, as they are. `counts` has the calls of the same runs.
std::vector<v1::Change> FindChangesOfMetric(const RunHistory& history, const RunHistory& counts,
                                            const v1::Policy& policy);

}  // namespace fabscope::history
