#pragma once

#include "fabscope/v1/dashboard.pb.h"
#include "server/service/cohorts.h"

namespace fabscope {

// Works out only the tests that have changed since their status was last asked for. An empty `test`
// is any.
absl::StatusOr<v1::ProjectStatus> StatusOfProject(const Call& call, const std::string& parent,
                                                  const std::string& test);

}  // namespace fabscope
