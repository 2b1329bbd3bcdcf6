// Lets pass what somebody has accepted.
#pragma once

#include <vector>

#include "fabscope/v1/check.pb.h"
#include "server/model/history.h"

namespace fabscope::history {

// A failed figure is accepted if the one run of `accepted` did the same work and was as bad, to
// within the figure's own margin, or if both lack the figure.
void Excuse(const RunHistory& candidates, const RunHistory& accepted, const v1::Policy& policy,
            std::vector<v1::CheckResult>& results);

}  // namespace fabscope::history
