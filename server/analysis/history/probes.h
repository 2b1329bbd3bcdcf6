// Chooses the figures that a check compares, and gathers their values on both sides.
#pragma once

#include "server/analysis/history/traits.h"

namespace fabscope::history {

struct Probe {
  SeriesKey key;
  Traits traits;
  bool per_call = false;
  // One for each repeat. None if every one is spoilt.
  std::vector<double> candidates;
  // One for each run since the level last changed, oldest first.
  std::vector<double> baseline;
  // The same for each level before. They still tell the noise.
  std::vector<std::vector<double>> earlier_levels;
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
