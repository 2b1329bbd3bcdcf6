// Follows HLS's loops through the edits that rename them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fabscope/v1/check.pb.h"
#include "server/model/history.h"

namespace fabscope::history {

// A loop that is either new, or an earlier one whose II rose or went.
struct LoopInDoubt {
  std::string name;
  std::optional<double> ii;
  std::string earlier_name;
  double earlier_ii = 0;
};

// Gives each loop its newest name in all runs. The parts are oldest first. Returns what is in doubt
// between the last part and the run before it.
std::vector<LoopInDoubt> FollowRenamedLoops(std::span<RunHistory* const> parts);

// Takes the figures of all loops. Keeps those of one metric under their newest names, and of a
// subject only the loops that last had that name.
RunHistory FollowLoopsOfMetric(RunHistory loops, const std::string& metric,
                               const std::optional<std::string>& subject);

// Each such loop that is gated has no verdict.
void JudgeLoopsInDoubt(std::span<const LoopInDoubt> loops, const v1::Policy& policy,
                       std::vector<v1::CheckResult>& results);

}  // namespace fabscope::history
