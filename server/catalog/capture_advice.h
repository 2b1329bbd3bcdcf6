// Why a run lacks some figures, and what would record them in its own flow and release.
#pragma once

#include <optional>
#include <string>

#include "present/captures.h"
#include "server/model/trace.h"

namespace fabscope {

// By the runtime's build, since the tools' release may be another.
std::optional<XrtRelease> RuntimeRelease(const v1::Environment& environment);

// By what the runtime reported, the uploaded xrt.ini, or the files that the setting makes.
bool RunHadSetting(const Profile& profile, const IniSetting& setting);

Flow FlowOf(const Profile& profile);

// Whole sentences, to follow one that says what is missing.
std::string AdviceOnCapture(const Profile& profile, Capture what);

// For a run without any span.
std::string WhyNoTrace(const Profile& profile);

// For a run with an AI Engine and without its graph. It can follow a colon.
std::string_view HowToGetGraph(const Profile& profile);

// It has the reports of a build, and nothing that was measured.
bool IsBuildAlone(const Profile& profile);

}  // namespace fabscope
