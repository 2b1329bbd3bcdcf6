#pragma once

#include <set>
#include <string>

#include "fabscope/stored/v1/calls.pb.h"

namespace fabscope {

// Makes the names of a profile's functions unique by what is most likely to outlast a rebuild: the
// source file, and failing that a number in the order of addresses. The names in `shared` have
// namesakes outside the profile.
void QualifyEqualNames(stored::v1::CallProfile& profile, const std::set<std::string>& shared = {});

}  // namespace fabscope
