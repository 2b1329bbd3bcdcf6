#include <algorithm>

#include "base/status.h"
#include "server/catalog/build.h"
#include "server/import/build/choice.h"
#include "server/import/build/formats.h"
#include "server/import/import.h"
#include "server/model/build.h"
#include "signatures/built_in.h"

namespace fabscope::build {
namespace {

// Without a flat report, the top of the hierarchy is the whole design.
void FillAreaFromHierarchy(BuildFacts& build) {
  if (build.has_area() || build.instances().parts().empty()) return;
  *build.mutable_area()->mutable_origin() = build.instances().origin();
  *build.mutable_area()->mutable_used() = build.instances().parts(0).used();
}

class BuildFamily : public Family {
 public:
  using Family::Family;

  absl::Status Choose(std::vector<InputFile>& files, const RunFolder& /*run*/) const override {
    ChooseReports(files);
    const auto is_used = [](const InputFile& file) { return file.verdict != Verdict::kUnrelated; };
    const auto left_out = std::ranges::find_if(files, [](const InputFile& file) {
      return file.format != nullptr && !file.reason.empty();
    });
    if (left_out == files.end() || std::ranges::any_of(files, is_used)) return absl::OkStatus();
    return Fail(v1::ERROR_REASON_NO_PROFILING_FILES, "no report of the whole design: {} is a {}",
                left_out->path, left_out->reason);
  }

  absl::Status Finish(Import& import) const override {
    AssembleSyntheses(import);
    if (!import.profile().has_build()) return absl::OkStatus();
    FillAreaFromHierarchy(*import.profile().mutable_build());
    WarnOfOlderTiming(import);
    return ReadLinkerFiles(import);
  }

  std::string_view WhyUnused(const InputFile& file) const override { return file.reason; }

  std::string_view WhyNoRunAlone(const InputFile& file) const override {
    return file.format == &kLog ? "is a log; upload it with the build's reports" : "";
  }

  std::string_view HowToCapture() const override {
    return "For a build, upload the folder with its reports; if it failed without any, add "
           "--failed.";
  }
};

}  // namespace

std::optional<Identity> RecogniseBySignature(std::string_view format, const FileHead& head) {
  static const SignatureMatcher kMatcher = [] {
    v1::ListSignaturesResponse list;
    AddSignatures(BuildSignatures(), list);
    return SignatureMatcher(list);
  }();
  const v1::Signature* match = kMatcher.Match(head.path, head.bytes);
  if (match == nullptr || match->format() != format) return std::nullopt;
  // ChooseReports finds the copies, from less of a file than an import sees.
  return Identity{.role = FileRole::kCompanion,
                  .stage = ReadStage::kLast,
                  .fingerprint = std::string(head.path),
                  .details = DescribeReport(format, head)};
}

const Family& TheFamily() {
  static const BuildFamily kFamily(
      {.id = "build",
       .revision = 1,
       .formats = {&kTimingSummary, &kUtilisation, &kPower, &kModuleReport, &kSynthesisSummary,
                   &kSynthesisXml, &kCosimulation, &kSystemEstimate, &kStepSummary, &kGuidance,
                   &kLog, &kCoreSize},
       .signatures = BuildSignatures(),
       .section = &catalog::BuildSection()});
  return kFamily;
}

}  // namespace fabscope::build
