// xrt.ini, and sdaccel.ini before it: the settings that the user asked for.
#include <re2/re2.h>

#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"
#include "present/xrt_ini.h"
#include "present/xrt_settings.h"
#include "server/import/import.h"
#include "server/import/xrt/formats.h"

namespace fabscope::xrt {
namespace {

std::optional<Identity> RecogniseIni(const FileHead& head) {
  static const RE2 kSection(R"((?im)(^|\r)\s*\[(Debug|Runtime|Emulation|AIE_\w+)\])", RE2::Latin1);
  static const RE2 kProfilingKey(R"((?im)(^|\r)\s*\w*(trace|profile|summary|counters?)\s*=)",
                                 RE2::Latin1);
  const std::string name = Lower(BaseName(head.path));
  const bool usual_name = name == "xrt.ini" || name == "sdaccel.ini";
  const std::string start(head.start());
  // Makefiles and READMEs quote such settings too, but do not open with them.
  const bool opens_like_ini = head.title.find_first_of("[#;") == 0;
  if (!opens_like_ini || !RE2::PartialMatch(start, kSection)) return std::nullopt;
  if (!usual_name && (name.ends_with(".md") || !RE2::PartialMatch(start, kProfilingKey))) {
    return std::nullopt;
  }
  return Identity{.role = FileRole::kContext,
                  .stage = ReadStage::kBuild,
                  .slot = "settings",
                  .part = (usual_name ? 1 : 0) + (name == "xrt.ini" ? 1 : 0)};
}

absl::Status ReadIni(Import& import, std::span<const size_t> files) {
  ASSIGN_OR_RETURN(const std::string text, import.ReadWhole(files.front()));
  const XrtIni ini = ParseXrtIni(FilledLines(text, SIZE_MAX));
  import.environment().mutable_requested_settings()->insert(ini.settings.begin(),
                                                            ini.settings.end());
  if (!ini.drop_reason.empty()) {
    import.diagnostics().Count(kDroppedSettings, {import.file(files.front()).path}, "{}",
                               WhyAllIsIgnored(ini.drop_reason));
  }
  return absl::OkStatus();
}

}  // namespace

const Format kIni{
    .id = "xrt_ini", .title = "runtime settings", .recognise = RecogniseIni, .read = ReadIni};

}  // namespace fabscope::xrt
