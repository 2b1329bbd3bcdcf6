// Chooses the figures that a check compares, and gathers their values on both sides.
#pragma once

#include "server/analysis/history/drifts.h"
#include "server/analysis/history/traits.h"
#include "server/catalog/declarations.h"

namespace fabscope::history {

// A baseline of fewer runs says too little about its own noise.
inline constexpr size_t kRunsForStatistics = 5;

// Of a figure whose baseline has a steady count of calls.
struct ProbeCalls {
  bool differ() const { return candidate != baseline; }

  double baseline = 0;
  double candidate = 0;
  // What the count is to the figure.
  catalog::Work work = catalog::Work::kCalls;
};

struct Probe {
  SeriesKey key;
  Traits traits;
  bool per_call = false;
  // Where the calls differ, the values are totals, even of a metric that is a mean.
  std::optional<ProbeCalls> calls;
  // One for each repeat. None if every one is spoilt.
  std::vector<double> candidates;
  // One for each run since the level last changed, oldest first.
  std::vector<double> baseline;
  // The same for each level before. They still tell the noise.
  std::vector<std::vector<double>> earlier_levels;
  // All the levels, with one value for each commit.
  std::vector<std::vector<double>> commit_levels;
  // One that lasts up to the baseline's end.
  std::optional<Drift> drift;
  // The baseline is cut down to the runs of the candidate's own xclbin or ELF file.
  bool is_of_one_binary = false;
  // By how much two runs differ from the spread of their calls alone, as a share. Nothing if that
  // is unknown.
  std::optional<double> call_noise;
  // In the figure's unit: what the host's timing adds for no reason.
  double jitter = 0;
};

// Every run of the baseline counts. Candidates that did not end well count only if none did.
std::vector<Probe> GatherProbes(const RunHistory& candidates, const RunHistory& baseline,
                                const v1::Policy& policy);

}  // namespace fabscope::history
