// The answer of `fabscope builds`.
#pragma once

#include "server/analysis/builds/join.h"

namespace fabscope::build {

// The profile must have a build.
v1::BuildReport MakeBuildReport(const Profile& profile, const Tables& traced);

// Those with rows, in the order shown.
Tables MakeBuildTables(const BuildFacts& build, const Join& join);

}  // namespace fabscope::build
