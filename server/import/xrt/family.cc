#include "present/captures.h"
#include "server/catalog/xrt.h"
#include "server/import/xrt/formats.h"
#include "server/import/xrt/stale_files.h"
#include "server/import/xrt/stamp.h"
#include "signatures/built_in.h"

namespace fabscope::xrt {
namespace {

class XrtFamily : public Family {
 public:
  using Family::Family;

  std::optional<FileRole> RoleByName(std::string_view name) const override {
    return xrt::RoleByName(name);
  }

  void JoinFolders(std::vector<RunFolder>& folders) const override {
    JoinFoldersOfOneProcess(folders);
  }

  absl::Status Choose(std::vector<InputFile>& /*files*/, const RunFolder& run) const override {
    absl::Status refusal = RefuseRenamedSummaries(run.files);
    MarkStaleFiles(run.files);
    return refusal;
  }

  bool CouldBeNamed(const InputFile& file, std::string_view name) const override {
    return xrt::CouldBeNamed(file.identity, name);
  }

  absl::Status Finish(Import& import) const override {
    FinishRun(import);
    return absl::OkStatus();
  }

  std::string_view HowToCapture() const override {
    static const std::string kAdvice = fmt::format(
        "Set {}, run the program to its end, and upload the folder that it ran in, which then "
        "holds xrt.run_summary and summary.csv. For an AI Engine, {}.",
        SettingsPhrase(FindCaptureMethod(Capture::kHostCalls, std::nullopt)->settings, std::nullopt,
                       /*takes_either=*/true),
        StepsPhrase(*FindCaptureMethod(Capture::kCoreStalls, std::nullopt), std::nullopt));
    return kAdvice;
  }
};

}  // namespace

const Family& TheFamily() {
  static const XrtFamily kFamily(
      {.id = "xrt",
       .revision = 2,
       .formats = {&kXclbin, &kRunSummary, &kSummaryCsv, &kVtfTrace, &kLegacyTimeline,
                   &kPowerProfile, &kEmulatorProfile, &kEmulatorTimeline, &kVitisAiProfile,
                   &kLinkSummary, &kXclbinInfo, &kIni, &kWaveform, &kDeadlockDiagnosis},
       .signatures = XrtSignatures(),
       .section = &catalog::XrtSection()});
  return kFamily;
}

}  // namespace fabscope::xrt
