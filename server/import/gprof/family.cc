#include "server/catalog/functions.h"
#include "server/import/gprof/formats.h"
#include "signatures/built_in.h"

namespace fabscope::gprof {
namespace {

class GprofFamily : public Family {
 public:
  using Family::Family;

  absl::Status Choose(std::vector<InputFile>& files, const RunFolder& run) const override {
    ChoosePrograms(files, run.files);
    return absl::OkStatus();
  }

  std::string_view WhyUnused(const InputFile& file) const override {
    return file.format == &kProgram ? "program that no gmon file here is of" : "";
  }

  std::string_view WhyNoRunAlone(const InputFile& file) const override {
    return file.format == &kProgram ? "is a program; upload it together with its gmon.out" : "";
  }
};

}  // namespace

const Family& TheFamily() {
  static const GprofFamily kFamily({.id = "gprof",
                                    .revision = 1,
                                    .formats = {&kGmon, &kProgram},
                                    .signatures = GprofSignatures(),
                                    .section = &catalog::FunctionSection()});
  return kFamily;
}

}  // namespace fabscope::gprof
