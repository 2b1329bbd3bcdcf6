// Whether a run measured the build whose reports lie with it. One folder proves nothing.
#pragma once

#include <string>
#include <vector>

#include "server/analysis/summary/device_figures.h"
#include "server/model/build.h"

namespace fabscope::build {

// A kernel's estimate beside the time of one of its units.
struct MeasuredUnit {
  std::string kernel;
  std::string unit;
  std::optional<double> cycles;
  std::optional<double> clock_mhz;
  double calls = 0;
  double mean_ms = 0;
  // The run does not give its clock, so this is the one that HLS aimed at.
  bool is_clock_assumed = false;
};

struct Join {
  v1::BuildJoin outcome = v1::BUILD_JOIN_UNSPECIFIED;
  // With the evidence.
  std::string text;
  // Empty unless the outcome is SAME or LIKELY.
  std::vector<MeasuredUnit> units;
  // Each stands for all enqueues of a kernel, and names no unit.
  bool is_timed_by_host = false;
};

Join JoinToRun(const Profile& profile, const Tables& traced);

}  // namespace fabscope::build
