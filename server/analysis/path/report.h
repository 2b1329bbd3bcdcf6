// The answers of v1::PathService, but for the run's name. `traced` is ComputeTraceTables of
// everything.
#pragma once

#include "fabscope/v1/path.pb.h"
#include "present/table.h"
#include "server/model/limits.h"
#include "server/model/trace.h"

namespace fabscope::path {

absl::StatusOr<v1::CriticalPath> FindCriticalPath(const TraceReader& reader, const Tables& traced,
                                                  const v1::GetCriticalPathRequest& request,
                                                  const Limits& limits);

// In shares.cc: the answer for a run without a trace. NO_DATA if no summary has its times either.
absl::StatusOr<v1::CriticalPath> DescribeShares(const Profile& profile, const Tables& traced);

// There too: what to do about a run whose host shows no kernel runs or transfers.
std::string AdviceWithoutCommands(const Profile& profile);

// In what_if.cc.
absl::StatusOr<v1::WhatIf> Predict(const TraceReader& reader, const Tables& traced,
                                   const v1::GetWhatIfRequest& request, const Limits& limits);

}  // namespace fabscope::path
