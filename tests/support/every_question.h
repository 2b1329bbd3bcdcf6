#pragma once

#include <string>

#include "tests/support/memory_run.h"

namespace fabscope::testing {

// Puts every analysis to an imported run. Any may refuse. Returns the first flaw of an answer that
// no client could take, or nothing: text that is not UTF-8, or a number that is not finite.
std::string AskEveryQuestion(const MemoryRun& run);

// The same test of one message.
std::string FlawOf(const google::protobuf::Message& message);

}  // namespace fabscope::testing
