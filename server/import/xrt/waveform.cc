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

const Format kWaveform{"waveform", "waveform database", RecogniseWaveform, nullptr};

}  // namespace fabscope::xrt
