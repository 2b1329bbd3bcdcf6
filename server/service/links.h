// Where a browser finds what an answer is about.
#pragma once

#include "fabscope/v1/check.pb.h"
#include "server/service/call.h"

namespace fabscope {

// `project` is a bare name.
std::string LinkToProject(const Call& call, const std::string& project);
std::string LinkToChanges(const Call& call, const std::string& project, const std::string& test);
// The page repeats the request with its options, so that it shows the same verdict.
std::string LinkToCheck(const Call& call, const std::string& project, v1::CheckRunsRequest request);

}  // namespace fabscope
