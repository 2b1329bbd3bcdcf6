#pragma once

#include <string>

#include "server/import/gprof/code_map.h"

namespace fabscope::gprof {

// A gmon file names no program, and read with the wrong one it gives plausible nonsense. This says
// what shows that it is not of this one; empty if nothing does.
std::string WhyNotOfProgram(const Gmon& gmon, const Program& program,
                            const std::vector<Symbol>& symbols, const CodeMap& code);

}  // namespace fabscope::gprof
