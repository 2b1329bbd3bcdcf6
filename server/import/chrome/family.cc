#include <algorithm>

#include "base/paths.h"
#include "server/import/chrome/formats.h"
#include "signatures/built_in.h"

namespace fabscope::chrome {
namespace {

class ChromeFamily : public Family {
 public:
  using Family::Family;

  // Takes the traces that lie beside another family's files.
  void Gather(std::vector<InputFile>& files, const RunFolder& run) const override {
    const bool has_trace = std::ranges::any_of(
        run.files, [](const InputFile* file) { return file->Is(FileRole::kTrace); });
    for (InputFile& file : files) {
      const bool is_beside = file.verdict == Verdict::kUnrelated && FolderOf(file.path) == run.path;
      if (file.format != &kTraceJson || !is_beside) continue;
      const bool repeats_run = has_trace && file.identity.DetailsAs<Writer>().is_fabscope;
      file.verdict = repeats_run ? Verdict::kCopy : Verdict::kRead;
      if (repeats_run) file.reason = "it is an export, and the run's own trace is here";
    }
  }
};

}  // namespace

const Family& TheFamily() {
  static const ChromeFamily kFamily(
      {.id = "chrome", .revision = 2, .formats = {&kTraceJson}, .signatures = ChromeSignatures()});
  return kFamily;
}

}  // namespace fabscope::chrome
