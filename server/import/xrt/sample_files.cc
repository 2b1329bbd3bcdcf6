// Files of samples over time: a card's sensors, and the Vitis AI tracer's throughput and bandwidth.
#include <algorithm>

#include "base/text.h"
#include "server/import/import.h"
#include "server/import/parse/figure.h"
#include "server/import/parse/row.h"
#include "server/import/xrt/formats.h"

namespace fabscope::xrt {
namespace {

class Counter {
 public:
  Counter(Import& import, v1::Track description, std::string_view name, std::string_view unit)
      : trace_(import.trace()), name_(trace_.Name(name)), description_(std::move(description)) {
    description_.add_path(ToText(name));
    description_.set_role(v1::TRACK_ROLE_COUNTER);
    description_.set_unit(std::string(unit));
  }

  void Add(int64_t time, double value) {
    if (!track_) track_ = trace_.Track(description_);
    trace_.Add(*track_, Span::Sample(time, name_, value));
  }

 private:
  TraceBuilder& trace_;
  NameId name_;
  v1::Track description_;
  std::optional<TrackId> track_;
};

// The numbers after a row's time, or nothing if the row is damaged, which is then counted.
std::optional<std::vector<double>> ReadSampleRow(const Row& row, size_t columns,
                                                 const LineReader& lines, Import& import) {
  std::vector<double> values;
  for (size_t i = 0; i < row.size(); ++i) {
    if (const std::optional<double> value = ParseFigure(row[i])) values.push_back(*value);
  }
  if (values.size() == columns && row.size() == columns && ParseMsAsNs(row[0])) return values;
  if (lines.unterminated()) {
    import.MarkCutOff(lines.place(), "in the middle of a line");
  } else {
    import.diagnostics().Count(kBadRow, lines.place(), "the row is not {} numbers: '{}'", columns,
                               Excerpt(row.Joined(0)));
  }
  return std::nullopt;
}

std::optional<Identity> RecognisePower(const FileHead& head) {
  std::string_view device = head.title;
  if (!ConsumePrefix(device, "Target device:") ||
      !Contains(Lower(head.bytes.substr(0, 1024)), "12v_")) {
    return std::nullopt;
  }
  // Two cards of one kind can have the same name here, so there is no slot.
  return Identity{.stage = ReadStage::kLast, .series = std::string(head.path)};
}

// The device's name, numbered if another card of that name has been read.
std::string UnusedPowerDevice(std::string_view name, const Profile& profile) {
  std::string device = ToText(name);
  for (int number = 2; std::ranges::any_of(profile.tracks(),
                                           [&](const v1::Track& track) {
                                             return track.role() == v1::TRACK_ROLE_COUNTER &&
                                                    track.device() == device;
                                           });
       ++number) {
    device = fmt::format("{} #{}", ToText(name), number);
  }
  return device;
}

absl::Status ReadPower(Import& import, std::span<const size_t> files) {
  LineReader lines = import.Lines(files.front());
  Row row;
  const auto next_row = [&] {
    for (std::string_view line; lines.Next(line);) {
      if (row.Parse(line); !row.empty()) return true;
    }
    return false;
  };
  if (!next_row()) return lines.status();
  v1::Track card;
  card.set_device(UnusedPowerDevice(Trim(row[0].substr(row[0].find(':') + 1)), import.profile()));
  card.add_path("Power");
  card.add_path(card.device());
  Counter core(import, card, "Core power", "W");
  Counter temperature(import, card, "FPGA temperature", "°C");
  card.set_activity(v1::ACTIVITY_BOARD_POWER);
  Counter board(import, card, "Board power", "W");

  if (!next_row()) return lines.status();
  const size_t column_count = row.size();
  absl::flat_hash_map<std::string, size_t> columns;
  for (size_t i = 0; i < row.size(); ++i) columns[Lower(row[i])] = i;
  while (next_row() && import.trace().status().ok()) {
    if (row[0].starts_with("Target device:")) {
      import.MarkJoined(lines.place());
      break;
    }
    const auto values = ReadSampleRow(row, column_count, lines, import);
    if (!values) continue;
    const auto sensor = [&](const std::string& name) {
      const auto found = columns.find(name);
      return found == columns.end() ? 0 : (*values)[found->second];
    };
    // Milliamperes times millivolts.
    const auto watts = [&](const std::string& rail) {
      return sensor(rail + "_curr") * sensor(rail + "_vol") / 1e6;
    };
    const int64_t time = ParseMsAsNs(row[0]).value_or(0);
    // The core is fed from the other rails. A sensor that is missing reads 0.
    const double total = watts("12v_aux") + watts("12v_pex") + watts("3v3_pex");
    if (total > 0) board.Add(time, total);
    if (watts("vccint") > 0) core.Add(time, watts("vccint"));
    if (sensor("fpga_temp") > 0) temperature.Add(time, sensor("fpga_temp"));
  }
  return lines.status();
}

std::optional<Identity> RecogniseVitisAi(const FileHead& head) {
  if (!EqualsIgnoringCase(head.title, "DPU Throughput")) return std::nullopt;
  return Identity{.role = FileRole::kCompanion, .stage = ReadStage::kLast, .slot = "samples"};
}

absl::Status ReadVitisAi(Import& import, std::span<const size_t> files) {
  LineReader lines = import.Lines(files.front());
  v1::Track group;
  group.set_clock(import.trace().Clock("Vitis AI samples", v1::CLOCK_KIND_FOREIGN));
  std::vector<Counter> counters;
  Row row;
  for (std::string_view line; lines.Next(line) && import.trace().status().ok();) {
    row.Parse(line);
    if (row.empty()) continue;
    if (row.size() == 1 && !ParseDouble(row[0])) {
      group.clear_path();
      group.add_path(ToText(row[0]));
      counters.clear();
    } else if (EqualsIgnoringCase(row[0], "timestamp")) {
      counters.clear();
      for (size_t i = 1; i < row.size() && std::ssize(counters) < import.limits().tracks; ++i) {
        counters.emplace_back(import, group, row[i], row[i] == "FPS" ? "1/s" : "MB/s");
      }
    } else if (const auto values = ReadSampleRow(row, counters.size() + 1, lines, import)) {
      const int64_t time = ParseMsAsNs(row[0]).value_or(0);
      for (size_t i = 0; i < counters.size(); ++i) counters[i].Add(time, (*values)[i + 1]);
    }
  }
  return lines.status();
}

}  // namespace

const Format kPowerProfile{.id = "xrt_power",
                           .title = "power profile",
                           .recognise = RecognisePower,
                           .read = ReadPower,
                           .is_table = true};
const Format kVitisAiProfile{.id = "vitis_ai_profile",
                             .title = "Vitis AI samples",
                             .recognise = RecogniseVitisAi,
                             .read = ReadVitisAi,
                             .is_table = true};

}  // namespace fabscope::xrt
