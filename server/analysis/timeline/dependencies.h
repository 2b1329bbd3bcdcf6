#pragma once

#include <span>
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

// The first span waited for the second.
using Dependency = std::pair<SpanId, SpanId>;

// The same for all spans that `among` has at once, sorted. Both spans of each are among them.
absl::StatusOr<std::vector<Dependency>> ListDependencies(const TraceReader& reader,
                                                         const Selection& among);

// What a span waited for, out of such a list.
std::span<const Dependency> DependenciesOf(std::span<const Dependency> sorted, SpanId span);

// Their second spans, with spaces between.
std::string IdsText(std::span<const Dependency> dependencies);

}  // namespace fabscope
