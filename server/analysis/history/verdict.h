// The verdict on a whole check.
#pragma once

#include <vector>

#include "fabscope/v1/check.pb.h"

namespace fabscope::history {

// Sorts tests and results, the gravest first. `asked` are the budgets of the request.
v1::Check Conclude(std::vector<v1::TestCheck> tests, const std::vector<v1::Budget>& asked = {});

}  // namespace fabscope::history
