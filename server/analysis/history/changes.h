// Joins the shifts of many metrics into the changes that people read.
#pragma once

#include "fabscope/v1/history.pb.h"
#include "server/model/history.h"

namespace fabscope::history {

// Oldest first, and without their cohort and notes. The more series there are, the surer a shift
// must be to make a change.
std::vector<v1::Change> FindChanges(const RunHistory& history, const v1::Policy& policy);

}  // namespace fabscope::history
