#pragma once

#include "fabscope/stored/v1/calls.pb.h"

namespace fabscope {

// Makes the names of a profile's functions unique by what is most likely to outlast a rebuild: the
// source file, and failing that a number in the order of addresses.
void QualifyEqualNames(stored::v1::CallProfile& profile);

}  // namespace fabscope
