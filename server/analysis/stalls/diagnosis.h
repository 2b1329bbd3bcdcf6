// Says how an AI Engine run ended, and why.
#pragma once

#include "fabscope/v1/stall.pb.h"
#include "server/analysis/stalls/waits.h"

namespace fabscope::stalls {

absl::StatusOr<v1::Diagnosis> Diagnose(const TraceReader& reader);

// Says whether the run hangs, and if so adds a warning to the profile, which `reader` reads.
absl::StatusOr<bool> ReportHang(const TraceReader& reader, Profile& profile);

// From the x86 simulator's own account.
v1::Diagnosis DiagnoseSimulatorDeadlock(const stored::v1::Array& array);

// Says what sets the pace of a run that does not hang, by the steady state of its cores.
absl::Status AddBottleneck(const TraceReader& reader, const ArrayState& state, WaitFinder& finder,
                           v1::Diagnosis& diagnosis);

std::string NoteOnMissingGraph(const Profile& profile);

}  // namespace fabscope::stalls
