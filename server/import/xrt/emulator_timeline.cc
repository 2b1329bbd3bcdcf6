// timeline_kernels.csv: what the hardware emulator saw inside each kernel, in simulated time.
#include "base/text.h"
#include "server/import/import.h"
#include "server/import/parse/row.h"
#include "server/import/xrt/formats.h"

namespace fabscope::xrt {
namespace {

std::optional<Identity> RecogniseEmulatorTimeline(const FileHead& head) {
  if (!EqualsIgnoringCase(head.title, "Kernel trace events")) return std::nullopt;
  return Identity{.role = FileRole::kCompanion, .stage = ReadStage::kLast, .slot = "timeline"};
}

absl::Status ReadEmulatorTimeline(Import& import, std::span<const size_t> files) {
  enum Field : uint8_t {
    kDevice,
    kXclbin,
    kKernel,
    kUnit,
    kFunction,
    kSignal,
    kFrom = 7,
    kTo,
    kValue
  };
  LineReader lines = import.Lines(files.front());
  TraceBuilder& trace = import.trace();
  Row row;
  for (std::string_view line; lines.Next(line) && trace.status().ok();) {
    row.Parse(line);
    if (row.empty() || EqualsIgnoringCase(row[0], "Kernel trace events") ||
        EqualsIgnoringCase(row[0], "Device")) {
      continue;
    }
    const std::optional<int64_t> start = ParseMsAsNs(row[kFrom]);
    const std::optional<int64_t> end = ParseMsAsNs(row[kTo]);
    const std::optional<int64_t> value = ParseInt(row[kValue]);
    if (!start || !end || !value || *end < *start) {
      import.diagnostics().Count(kBadRow, lines.place(), "the row has no interval and value: '{}'",
                                 Excerpt(line));
      continue;
    }
    // A row is a stretch in which a signal held one value; `outstanding` counts active calls.
    const bool is_execution = EqualsIgnoringCase(row[kSignal], "top");
    if (!is_execution && (!EqualsIgnoringCase(row[kSignal], "outstanding") || *value <= 0))
      continue;

    v1::Track track;
    track.set_clock(trace.Clock("simulation", v1::CLOCK_KIND_SIMULATED));
    track.set_role(is_execution ? v1::TRACK_ROLE_CU_EXECUTION : v1::TRACK_ROLE_FUNCTION);
    track.set_device(ToText(row[kDevice]));
    track.set_xclbin(ToText(row[kXclbin]));
    track.set_kernel(ToText(row[kKernel]));
    track.set_compute_unit(ToText(row[kUnit]));
    for (std::string label : {std::string("Simulation"), track.device(), track.compute_unit(),
                              is_execution ? "Executions" : ToText(row[kFunction])}) {
      track.add_path(std::move(label));
    }
    trace.Add(trace.Track(std::move(track)),
              {.start = *start,
               .duration = *end - *start,
               .name = trace.Name(row[is_execution ? kKernel : kFunction])});
  }
  return lines.status();
}

}  // namespace

const Format kEmulatorTimeline{.id = "emulator_timeline",
                               .title = "emulator's kernel timeline",
                               .recognise = RecogniseEmulatorTimeline,
                               .read = ReadEmulatorTimeline,
                               .is_table = true};

}  // namespace fabscope::xrt
