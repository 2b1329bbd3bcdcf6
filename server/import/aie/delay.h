// When an AI Engine trace began, and how much room it had.
#pragma once

#include "server/import/import.h"

namespace fabscope::aie {

inline constexpr std::string_view kFullBufferLoss = "the trace buffer filled up";

// What XRT was asked for, or its default.
int64_t TraceBufferBytes(const Profile& profile);

// Then XRT drains the buffer as it goes, and a file can be larger than it.
bool ReusesTraceBuffer(const Profile& profile);

// Settles the environment's delay for a raw trace. `start_event` is the config's, or 0 if unknown.
void NoteStartEvent(int64_t start_event, Import& import);

// Marks the run as delayed, if it is.
void ReportDelay(Import& import);

}  // namespace fabscope::aie
