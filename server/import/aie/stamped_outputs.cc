// What aiesimulator writes for an output port: data, with a time stamp before each beat.
#include <cmath>

#include <re2/re2.h>

#include "base/status.h"
#include "base/text.h"
#include "present/table.h"
#include "server/import/aie/array_facts.h"
#include "server/import/aie/formats.h"

namespace fabscope::aie {
namespace {

std::optional<double> PicosecondsOfStamp(std::string_view line) {
  static const RE2 kStamp(R"(T (\d+) ([munp]?)s\s*)");
  double number = 0;
  std::string prefix;
  if (!line.starts_with("T ") ||
      !RE2::FullMatch({line.data(), line.size()}, kStamp, &number, &prefix))
    return std::nullopt;
  return number * std::pow(1000, prefix.empty() ? 4 : std::string_view("pnum").find(prefix));
}

std::optional<Identity> RecogniseStampedOutput(const FileHead& head) {
  if (!PicosecondsOfStamp(head.title)) return std::nullopt;
  return Identity{.role = FileRole::kCompanion, .stage = ReadStage::kLast, .series = "outputs"};
}

absl::Status ReadStampedOutputs(Import& import, std::span<const size_t> files) {
  NoteSimulator(import, v1::TARGET_AIE_SIMULATION);
  v1::Table table = MakeTable("outputs", "Time-stamped outputs", v1::SOURCE_REPORTED,
                              {{"file", "File"},
                               {"beats", "Beats"},
                               {"tlast_marks", "TLAST marks"},
                               {"first_ps", "First", "ps"},
                               {"last_ps", "Last", "ps"},
                               {"beats_per_us", "Rate", "beats/us"}});
  for (const size_t file : files) {
    int64_t beats = 0;
    int64_t marks = 0;
    double first = 0;
    double last = 0;
    LineReader lines = import.Lines(file);
    for (std::string_view line; lines.Next(line);) {
      marks += static_cast<int64_t>(Trim(line) == "TLAST");
      const std::optional<double> stamp = PicosecondsOfStamp(Trim(line));
      last = stamp.value_or(last);
      if (stamp && beats++ == 0) first = last;
    }
    RETURN_IF_ERROR(lines.status());
    AddRow(table, {import.file(file).path, beats, marks, first, last,
                   1e6 * static_cast<double>(beats - 1) / (last - first)});
  }
  return import.AddReportedTable(std::move(table));
}

}  // namespace

const Format kStampedOutput{.id = "aie_output",
                            .title = "time-stamped output",
                            .recognise = RecogniseStampedOutput,
                            .read = ReadStampedOutputs};

}  // namespace fabscope::aie
