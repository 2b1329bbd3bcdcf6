// The files that XRT, SDAccel and Vitis write. docs/reference/formats.md describes each.
#pragma once

#include <optional>
#include <string_view>

#include "server/import/family.h"

namespace fabscope::xrt {

const Family& TheFamily();

extern const Format kRunSummary;
extern const Format kSummaryCsv;
extern const Format kVtfTrace;
extern const Format kLegacyTimeline;
extern const Format kPowerProfile;
extern const Format kEmulatorProfile;
extern const Format kEmulatorTimeline;
extern const Format kVitisAiProfile;
extern const Format kLinkSummary;
extern const Format kXclbin;
extern const Format kXclbinInfo;
extern const Format kIni;
extern const Format kWaveform;
extern const Format kDeadlockDiagnosis;

inline constexpr std::string_view kWaveformProblem =
    "waveform databases have no public specification and are not supported; open it in Vivado, or "
    "for an AI Engine simulate with --dump-vcd instead";

// The role of the file that the runtime gives this name. For files that have no content to go by.
std::optional<FileRole> RoleByName(std::string_view name);

// Whether the runtime could have written a file like this under `name`.
bool CouldBeNamed(const Identity& identity, std::string_view name);

// Whether the runtime opens a file of this name for every card, used or not.
bool IsPerCardFileName(std::string_view name);

// Joins up what the separate files of a run said, once all are read.
void FinishRun(Import& import);

}  // namespace fabscope::xrt
