// The reports that HLS, Vivado, v++ and the AI Engine's compiler write. docs/reference/builds.md
// describes them.
#pragma once

#include "server/import/family.h"

namespace fabscope::build {

const Family& TheFamily();

extern const Format kTimingSummary;
extern const Format kUtilisation;
extern const Format kPower;
extern const Format kModuleReport;
extern const Format kSynthesisSummary;
extern const Format kSynthesisXml;
extern const Format kCosimulation;
extern const Format kSystemEstimate;
extern const Format kStepSummary;
extern const Format kGuidance;
extern const Format kLog;
extern const Format kCoreSize;

// The identity of a file that matches one of the format's signatures. Such a report joins a run
// from any folder, or is one by itself.
std::optional<Identity> RecogniseBySignature(std::string_view format, const FileHead& head);

// Reads what XRT's family leaves of a link summary and of an xclbin's description.
absl::Status ReadLinkerFiles(Import& import);

// Makes the build's syntheses from all that HLS's files said.
void AssembleSyntheses(Import& import);

}  // namespace fabscope::build
