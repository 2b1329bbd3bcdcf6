#pragma once

#include "fabscope/stored/v1/calls.pb.h"
#include "server/import/gprof/code_map.h"
#include "server/model/limits.h"

namespace fabscope::gprof {

// Gives the functions the names that they have in the source, and their files and lines as far as
// the program's debug information has them.
void AddSourceNames(const Program& program, const CodeMap& code, const Limits& limits,
                    stored::v1::CallProfile& profile);

}  // namespace fabscope::gprof
