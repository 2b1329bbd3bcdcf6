#include "server/import/xrt/formats.h"

#include <array>

#include "server/import/aie/formats.h"
#include "server/import/chrome/formats.h"
#include "server/import/format.h"
#include "server/import/gprof/formats.h"
#include "server/import/parse/line_reader.h"
#include "server/import/parse/row.h"
#include "server/import/xrt/resaved.h"

namespace fabscope {
namespace {

// The first that recognises a file has it.
constexpr std::array kFormats = {
    &gprof::kGmon,
    &gprof::kProgram,
    &xrt::kXclbin,
    &xrt::kRunSummary,
    &xrt::kSummaryCsv,
    &xrt::kVtfTrace,
    &xrt::kLegacyTimeline,
    &xrt::kPowerProfile,
    &xrt::kEmulatorProfile,
    &xrt::kEmulatorTimeline,
    &xrt::kVitisAiProfile,
    &xrt::kLinkSummary,
    &xrt::kXclbinInfo,
    &xrt::kIni,
    &aie::kVcd,
    &aie::kEdgeJson,
    &aie::kGraphJson,
    &aie::kControlConfig,
    &aie::kTraceConfig,
    &aie::kStatusJson,
    &aie::kThroughputJson,
    &aie::kSimulatorSummary,
    &aie::kFunctionProfile,
    &aie::kSimulatorLog,
    &aie::kSimulatorOptions,
    &aie::kStampedOutput,
    &aie::kCounterCsv,
    &aie::kMlir,
    &chrome::kTraceJson,
    &aie::kStatusText,
    &aie::kDeadlockText,
    &aie::kCtf,
    &aie::kRawTrace,
    &xrt::kWaveform,
    &kResavedFile,
};

}  // namespace

std::span<const Format* const> AllFormats() { return kFormats; }

Recognised Recognise(std::string_view path, std::string_view head) {
  FileHead file{.path = path, .bytes = WithoutByteOrderMark(head)};
  for (const std::string_view line : FilledLines(file.bytes, 1)) file.title = Row(line)[0];
  for (const Format* format : kFormats) {
    if (std::optional<Identity> identity = format->recognise(file)) {
      return {format, *std::move(identity)};
    }
  }
  return {};
}

}  // namespace fabscope
