// Turns the addresses of a profile into functions, by gprof's arithmetic.
#pragma once

#include "fabscope/stored/v1/calls.pb.h"
#include "server/import/gprof/code_map.h"

namespace fabscope::gprof {

// Every function with a sample or a call, under its symbol's name, with times in nanoseconds.
stored::v1::CallProfile Attribute(const Gmon& gmon, const CodeMap& code);

}  // namespace fabscope::gprof
