#pragma once

#include <vector>

#include "server/analysis/trace/span_search.h"

namespace fabscope {

inline constexpr size_t kMaxDependencies = 1000;

// Each by start, and cut at kMaxDependencies.
struct Dependencies {
  std::vector<FoundSpan> waits_for;
  std::vector<FoundSpan> awaited_by;
};

// A command that left no span, such as a migration that moved nothing, passes its dependencies on.
absl::StatusOr<Dependencies> FindDependencies(const TraceReader& reader, const FoundSpan& span);

}  // namespace fabscope
