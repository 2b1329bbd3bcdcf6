// A seeded, synthetic OpenCL trace in XRT's VTF format, of any size.
#pragma once

#include <cstdint>
#include <cstdio>

namespace fabscope::testing {

struct SyntheticTrace {
  int64_t spans = 2'000'000;
  int tracks = 20;
  int names = 200;
  uint64_t seed = 1;
  // This share of the spans is renamed, dropped or doubled, in equal parts. The others keep their
  // times, so two traces that differ only here are a run and an edited copy of it.
  double edit_rate = 0;
};

// Gaps and durations are uniform up to 20 and 50 microseconds. Lines are in the order of time.
void WriteSyntheticTrace(const SyntheticTrace& trace, std::FILE* file);

}  // namespace fabscope::testing
