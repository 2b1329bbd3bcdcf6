// A made-up family, which shows that one needs no edit to the product. Its file is a line `Fan
// report` and then rows of `NAME,RPM`. Linking this into a server adds the family.
//
// FAN_REVISION=2 makes it a later release, which doubles every speed. That one refuses a fan named
// `refuse`, dies at one named `die`, and at `held` waits while there is a file `hold`. While there
// is a file `garbled`, it can read no report.
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "base/status.h"
#include "base/text.h"
#include "present/table.h"
#include "server/import/family.h"
#include "server/import/import.h"
#include "server/import/parse/row.h"

namespace fabscope::testing {
namespace {

int32_t FanRevision() {
  const char* text = std::getenv("FAN_REVISION");
  return static_cast<int32_t>(ParseInt(text == nullptr ? "" : text).value_or(1));
}

std::optional<Identity> RecogniseFans(const FileHead& head) {
  if (head.title != "Fan report") return std::nullopt;
  return Identity{.role = FileRole::kSummary};
}

absl::Status ReadFans(Import& import, std::span<const size_t> files) {
  const bool is_later = FanRevision() > 1;
  ASSIGN_OR_RETURN(const std::string text, import.ReadWhole(files.front()));
  if (is_later && std::filesystem::exists("garbled"))
    return Fail(v1::ERROR_REASON_UNREADABLE_FILE, "the report is garbled");
  v1::Table table =
      MakeTable("fans", "", v1::SOURCE_REPORTED, {{"fan", "Fan"}, {"rpm", "Speed", "1/min"}});
  for (const std::string_view line : Split(text, '\n')) {
    const Row row(line);
    if (is_later && row[0] == "refuse") return Fail(v1::ERROR_REASON_BAD_REQUEST, "no such fan");
    if (is_later && row[0] == "die") std::_Exit(1);
    while (is_later && row[0] == "held" && std::filesystem::exists("hold"))
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    if (const std::optional<double> rpm = ParseDouble(row[1]))
      AddRow(table, {row[0], *rpm * (is_later ? 2 : 1)});
  }
  return import.AddReportedTable(std::move(table));
}

const Format kFans{
    .id = "fan_report", .title = "fan report", .recognise = RecogniseFans, .read = ReadFans};

// By its spelling, a lower `spin_ms` would be better, and 12 % would be beyond noise.
const catalog::Section kFanSection{
    .tables = {{.id = "fans",
                .title = "Cooling",
                .place = catalog::Place::kBoard,
                .filled_by = Capture::kPower}},
    .profiler_formats = {"fan_report"},
    .metric_groups = {{.tables = {"fans"},
                       .subject_columns = {"fan"},
                       .metrics = {{.name = "fan.spin_ms",
                                    .measure = {.column = "rpm",
                                                .unit = "1/min",
                                                .better = v1::BETTER_HIGHER,
                                                .noise = catalog::Noise::kLarge},
                                    .gated = true}}}}};

const Family kFanFamily({.id = "fans",
                         .revision = FanRevision(),
                         .formats = {&kFans},
                         .signatures = {TableTitled("fan_report", "Fan report")},
                         .section = &kFanSection});

[[maybe_unused]] const bool kIsAdded = [] {
  AddFamily(kFanFamily);
  return true;
}();

}  // namespace
}  // namespace fabscope::testing
