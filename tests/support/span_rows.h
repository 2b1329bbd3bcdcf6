// Synthetic runs made from lists of spans, and their diffs.
#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "fabscope/v1/diff.pb.h"
#include "tests/support/memory_run.h"

namespace fabscope::testing {

using NamedSpans = std::vector<NamedSpan>;

// By label. A row named like `card:design:vadd` holds enqueues, and any other holds OpenCL calls.
using SpanRows = std::map<std::string, NamedSpans>;

// An OpenCL trace.
Files TraceOf(const SpanRows& rows);

// One after another, with gaps and durations of up to 50 us and names from `n0` on.
NamedSpans RandomSpans(std::mt19937_64& random, size_t count, int names);

// `count` spans of one name, each starting `period` after the one before.
NamedSpans RegularSpans(const std::string& name, int64_t first_start, int64_t period,
                        int64_t duration, int count);

NamedSpans Shifted(NamedSpans spans, int64_t by);

// Both take the Comparison in JSON, without the runs' names.
absl::StatusOr<v1::Diff> DiffOf(const MemoryRun& base, const MemoryRun& candidate,
                                const std::string& comparison = "{}");
// From every page of `page_size`.
std::vector<v1::SpanPair> PairsOf(const MemoryRun& base, const MemoryRun& candidate,
                                  const v1::ListSpanPairsRequest& request = {},
                                  int page_size = 1'000'000);

}  // namespace fabscope::testing
