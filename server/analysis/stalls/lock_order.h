// Every acquire and every release stalls a core once, if only for a cycle. So its lock stalls and
// markers spell out its program, and each stall's place in that says which lock it was for.
#pragma once

#include <vector>

#include "fabscope/stored/v1/array.pb.h"

namespace fabscope::stalls {

// Something in a core's trace that a step of its program must have caused.
struct LockToken {
  enum Kind : uint8_t { kAnyLock, kAcquire, kRelease, kEvent0, kEvent1 };

  Kind kind = kAnyLock;
  // Of an acquire: the graph's port, if other evidence gives it.
  int32_t port = -1;
};

struct LockFit {
  // For each token: a step that is like all those that it can be, or -1 if they differ.
  std::vector<int32_t> steps;
  // The tokens that fit no step, as where events were lost.
  int64_t unfit = 0;
};

// Takes time in proportion to the number of tokens.
LockFit FitToProgram(const stored::v1::CoreProgram& program, const std::vector<LockToken>& tokens);

}  // namespace fabscope::stalls
