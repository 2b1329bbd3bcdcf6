// Keeps less work from passing for speed. docs/reference/check.md has the rules.
#pragma once

#include "fabscope/v1/check.pb.h"
#include "server/analysis/history/probes.h"

namespace fabscope::history {

// `result` has the verdict on the probe's values alone.
void JudgeWork(const Probe& probe, v1::CheckResult& result);

}  // namespace fabscope::history
