#include <algorithm>

#include "server/catalog/aie.h"
#include "server/import/aie/formats.h"
#include "signatures/built_in.h"

namespace fabscope::aie {
namespace {

class AieFamily : public Family {
 public:
  using Family::Family;

  absl::Status ApplyOptions(const v1::ArrayOptions& options,
                            std::vector<InputFile>& files) const override {
    return ApplyFileOptions(options, files);
  }

  // The files that only describe a trace must not hide that it is none.
  bool LetsCompanionsMakeARun(const std::vector<InputFile>& files) const override {
    return std::ranges::count(files, &kRawTrace, &InputFile::format) == 0;
  }

  absl::Status Choose(std::vector<InputFile>& files, const RunFolder& /*run*/) const override {
    return ChooseArrayFiles(files);
  }

  absl::Status Finish(Import& import) const override { return FinishArray(import); }
};

}  // namespace

const Family& TheFamily() {
  static const AieFamily kFamily(
      {.id = "aie",
       .revision = 3,
       .formats = {&kTimestamps,   &kLayerTimes,       &kLayerNames,       &kVcd,
                   &kEdgeJson,     &kGraphJson,        &kControlConfig,    &kTraceConfig,
                   &kStatusJson,   &kThroughputJson,   &kSimulatorSummary, &kFunctionProfile,
                   &kSimulatorLog, &kSimulatorOptions, &kStampedOutput,    &kCounterCsv,
                   &kMlir,         &kStatusText,       &kDeadlockText,     &kCtf,
                   &kRawTrace},
       .signatures = AieSignatures(),
       .section = &catalog::AieSection()});
  return kFamily;
}

}  // namespace fabscope::aie
