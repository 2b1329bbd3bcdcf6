// Waveform databases, which are recognised only to say what to use instead.

#include "base/text.h"
#include "server/import/xrt/formats.h"

namespace fabscope::xrt {
namespace {

std::optional<Identity> RecogniseWaveform(const FileHead& head) {
  std::string_view path = head.path;
  if (!ConsumeSuffix(path, ".wdb") && !ConsumeSuffix(path, ".wcfg")) return std::nullopt;
  return Identity{.role = FileRole::kUnsupported, .problem = std::string(kWaveformProblem)};
}

}  // namespace

const Format kWaveform{.id = "waveform",
                       .title = "waveform database",
                       .recognise = RecogniseWaveform,
                       .is_last_resort = true};

}  // namespace fabscope::xrt
