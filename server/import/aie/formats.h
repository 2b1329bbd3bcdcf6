// The files of AI Engine tools. docs/reference/formats.md describes each.
#pragma once

#include <vector>

#include "fabscope/v1/array.pb.h"
#include "server/import/family.h"

namespace fabscope::aie {

const Family& TheFamily();

extern const Format kRawTrace;
extern const Format kEdgeJson;
extern const Format kMlir;
extern const Format kTraceConfig;
extern const Format kVcd;
extern const Format kGraphJson;
extern const Format kControlConfig;
extern const Format kSimulatorSummary;
extern const Format kSimulatorLog;
extern const Format kSimulatorOptions;
extern const Format kFunctionProfile;
extern const Format kThroughputJson;
extern const Format kStampedOutput;
extern const Format kDeadlockText;
extern const Format kStatusText;
extern const Format kStatusJson;
extern const Format kCounterCsv;
extern const Format kCtf;
extern const Format kTimestamps;
extern const Format kLayerTimes;
extern const Format kLayerNames;

// The details of an identity, for the formats that have a text form and another.
struct Form {
  bool is_text = false;
};

inline bool IsInTextForm(const InputFile& file) { return file.identity.DetailsAs<Form>().is_text; }

// Before the run's folder is found: keeps to the files that the options name.
absl::Status ApplyFileOptions(const v1::ArrayOptions& options, std::vector<InputFile>& files);

// After that: a tree holds the output of several tools, of which a run is one's.
absl::Status ChooseArrayFiles(std::vector<InputFile>& files);

// Joins up what the separate files said, once all are read.
absl::Status FinishArray(Import& import);

// Gives the run the graph of its MLIR, if it has any, and each traced core its program.
absl::Status ReadMlirDesign(Import& import);

// By aie_event_timestamps.bin, if the run has one. The trace must count by the tiles' timers.
absl::Status PlaceTraceOnHostAxis(Import& import);

}  // namespace fabscope::aie
