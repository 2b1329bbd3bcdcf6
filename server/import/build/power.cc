// Vivado's estimate of the chip's power.
#include "base/status.h"
#include "base/text.h"
#include "server/import/build/choice.h"
#include "server/import/build/formats.h"
#include "server/import/build/report_text.h"

namespace fabscope::build {
namespace {

absl::Status ReadPower(Import& import, std::span<const size_t> files) {
  using stored::v1::Power;
  static const Pattern kValue(R"(^\|[^|]*\|([^|]*)\|)");
  Power power;
  std::optional<double> total_w;
  RETURN_IF_ERROR(ForEachLine(import, files.front(), [&](std::string_view line, const Place&) {
    const auto figure = [line] { return FigureIn(Find(line, kValue)); };
    if (line.starts_with("| Total On-Chip Power (W)") && !total_w) total_w = figure();
    if (line.starts_with("| Dynamic (W)")) Put(power, &Power::set_dynamic_w, figure());
    if (line.starts_with("| Device Static (W)")) Put(power, &Power::set_static_w, figure());
    if (line.starts_with("| Confidence Level"))
      power.set_confidence(ToText(Lower(Find(line, kValue))));
  }));
  if (!total_w) return LacksPart("total power");
  power.set_total_w(*total_w);
  *power.mutable_origin() = HeadOfReport(import.file(files.front())).origin;
  *import.profile().mutable_build()->mutable_power() = std::move(power);
  return absl::OkStatus();
}

}  // namespace

const Format kPower{
    .id = "vivado_power",
    .title = "power report",
    .recognise = [](const FileHead& head) { return RecogniseBySignature(kPower.id, head); },
    .read = ReadPower};

}  // namespace fabscope::build
