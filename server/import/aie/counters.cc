// aie_profile_*.csv: the tiles' performance counters, polled by the host.
#include <re2/re2.h>

#include "base/status.h"
#include "present/table.h"
#include "server/catalog/aie.h"
#include "server/import/aie/array_facts.h"
#include "server/import/aie/events.h"
#include "server/import/aie/formats.h"
#include "server/import/parse/figure.h"
#include "server/import/parse/row.h"

namespace fabscope::aie {
namespace {

constexpr std::array<std::pair<std::string_view, int64_t>, 4> kStallEvents = {
    {{"lock", 26}, {"stream", 24}, {"memory", 23}, {"cascade", 25}}};

// Their rows have no timer.
constexpr int64_t kFirstMicrocontrollerEvent = 4000;

std::optional<Identity> RecogniseCounters(const FileHead& head) {
  static const RE2 kStart(
      R"((?is)^\W*(HEADER|Target device|File Version).*(METRIC_SETS|timestamp\W+column\W+row\W+start\W+end))",
      RE2::Latin1);
  if (!RE2::PartialMatch(std::string(head.start()), kStart)) return std::nullopt;
  // From 2025.2 on, each hardware context has a file, with its number before the date.
  static const RE2 kContext(R"(_(\d{1,4})_\d{4}_\d\d_\d\d_\d{6}\.\w+$)", RE2::Latin1);
  std::string context = "0";
  RE2::PartialMatch(std::string(head.path), kContext, &context);
  return Identity{.role = FileRole::kCompanion,
                  .stage = ReadStage::kSummary,
                  .slot = "counters " + context,
                  .series = "counters",
                  .part = RankByDigits(head.path)};
}

struct Counter {
  // Values are cumulative, and wrap at 32 bits.
  void Add(int64_t value, int64_t timer) {
    if (polls++ > 0) {
      count +=
          static_cast<uint32_t>(static_cast<uint64_t>(value) - static_cast<uint64_t>(last_value));
      cycles += std::max(static_cast<double>(timer) - static_cast<double>(last_timer), 0.0);
    }
    last_value = value;
    last_timer = timer;
  }

  // For a counter that was read only at the end, or that holds a result.
  void TakeLastValue() {
    count = static_cast<double>(last_value);
    cycles = NAN;
  }

  int64_t polls = 0;
  int64_t last_value = 0;
  int64_t last_timer = 0;
  double count = 0;
  double cycles = 0;
};

// By column, row, start event, end event and payload.
using Counters = std::map<std::array<int64_t, 5>, Counter>;

// The results that XRT works out for interface tiles. Empty for a plain event.
std::string_view NameOfResult(int64_t event) {
  if (event == 3600) return "cycles until the bytes had moved";
  return event == 3601 ? "latency in cycles" : "";
}

// The module is in an event number's offset, whose step grew with version 1.1 of the file.
v1::Table CounterTable(const Counters& counters, int generation) {
  const bool by_thousands =
      std::ranges::any_of(counters, [](const auto& entry) { return entry.first[2] >= 1000; });
  const int64_t step = by_thousands ? 1000 : 128;
  constexpr std::array<std::string_view, 4> kModules = {"core", "memory", "interface",
                                                        "memory tile"};
  v1::Table table = MakeTable("tile_counters", "Tile counters", v1::SOURCE_REPORTED,
                              {{column_id::kTile, "Tile"},
                               {"module", "Module"},
                               {"event", "Event"},
                               {column_id::kCount, "Count"},
                               {"share_pct", "Of the time", "%"}});
  for (const auto& [key, counter] : counters) {
    if (const std::string_view result = NameOfResult(key[2]); !result.empty()) {
      AddRow(table,
             {fmt::format("{},{}", key[0], key[1]), "interface", result, counter.count, Cell()});
      continue;
    }
    if (key[2] >= kFirstMicrocontrollerEvent) {
      AddRow(table,
             {fmt::format("{},{}", key[0], key[1]), "microcontroller",
              fmt::format("event {}", key[2] - kFirstMicrocontrollerEvent), counter.count, Cell()});
      continue;
    }
    const int64_t module = std::clamp<int64_t>(key[2] / step, 0, 3);
    const auto name = [&](int64_t event) {
      return EventName(generation, static_cast<Module>(module), event - module * step);
    };
    AddRow(table, {fmt::format("{},{}", key[0], key[1]), kModules[module],
                   key[2] == key[3] ? name(key[2]) : name(key[2]) + " to " + name(key[3]),
                   counter.count, 100 * counter.count / counter.cycles});
  }
  return table;
}

v1::Table StallTable(const Counters& counters) {
  v1::Table table =
      MakeTable(table_id::kTiles, "Tiles", v1::SOURCE_REPORTED,
                {{column_id::kTile, "Tile"}, {column_id::kTracedCycles, "Polled", "cycles"}});
  for (const auto& [kind, event] : kStallEvents) {
    AddColumn(table,
              {fmt::format("{}_stall_cycles", kind), fmt::format("Stalled on {}", kind), "cycles"});
    AddColumn(table, {fmt::format("{}_stall_pct", kind), fmt::format("Stalled on {}", kind), "%"});
  }
  std::map<std::pair<int64_t, int64_t>, std::map<int64_t, Counter>> cores;
  for (const auto& [key, counter] : counters) {
    if (key[2] == key[3] && key[2] < 128 && counter.cycles != 0)
      cores[{key[0], key[1]}][key[2]] = counter;
  }
  for (const auto& [tile, events] : cores) {
    std::vector<Cell> cells = {fmt::format("{},{}", tile.first, tile.second),
                               events.begin()->second.cycles};
    for (const auto& [kind, event] : kStallEvents) {
      const Counter counter = events.contains(event) ? events.at(event) : Counter{.count = NAN};
      cells.insert(cells.end(), {counter.count, 100 * counter.count / counter.cycles});
    }
    AddRow(table, cells);
  }
  return table;
}

// Ryzen AI polls once, at the end, with no timer and with rows that count from the interface tiles.
Counters Settle(const Counters& polled) {
  constexpr int64_t kFirstCoreRowOfNpu = 2;
  const bool is_of_npu =
      std::ranges::all_of(polled, [](const auto& entry) { return entry.second.last_timer == 0; });
  Counters settled;
  for (const auto& [polled_key, polled_counter] : polled) {
    std::array<int64_t, 5> key = polled_key;
    Counter counter = polled_counter;
    const bool is_result = !NameOfResult(key[2]).empty() || key[2] >= kFirstMicrocontrollerEvent;
    if (is_of_npu || is_result) counter.TakeLastValue();
    if (is_of_npu && key[1] >= kFirstCoreRowOfNpu) key[1] -= kFirstCoreRowOfNpu;
    settled[key] = counter;
  }
  return settled;
}

absl::StatusOr<Counters> ReadCounterFile(Import& import, size_t file) {
  stored::v1::Array& array = *import.profile().mutable_array();
  Counters counters;
  bool in_data = false;
  LineReader lines = import.Lines(file);
  Row row;
  for (std::string_view line;
       lines.Next(line) && std::ssize(counters) <= import.limits().reported_cells;) {
    row.Parse(line);
    std::string_view first = row[0];
    if (ConsumePrefix(first, "Clock frequency (MHz):")) SetClock(ParseFigure(first), array);
    if (ConsumePrefix(first, "Hardware generation:")) SetGeneration(ParseDouble(first), array);
    if (row.empty() || !std::exchange(in_data, in_data || EqualsIgnoringCase(first, "timestamp")))
      continue;
    const auto cell = [&](size_t i) { return ParseInt(row[i]).value_or(-1); };
    const int64_t timer = cell(3) >= kFirstMicrocontrollerEvent ? 0 : cell(7);
    if (std::min({cell(1), cell(2), cell(3), cell(4), cell(6), timer}) < 0 ||
        (lines.unterminated() && !line.ends_with(','))) {
      import.diagnostics().Count(kBadRow, lines.place(), "expected a counter's sample, found '{}'",
                                 Excerpt(line));
      continue;
    }
    counters[{cell(1), cell(2), cell(3), cell(4), cell(8)}].Add(cell(6), timer);
  }
  RETURN_IF_ERROR(lines.status());
  return Settle(counters);
}

absl::Status ReadCounters(Import& import, std::span<const size_t> files) {
  const bool is_any_listed =
      std::ranges::any_of(files, [&import](size_t file) { return import.file(file).listed; });
  Counters counters;
  // The newest first, as it stands where two contexts had the same tile.
  for (size_t i = files.size();
       i-- > 0 && std::ssize(counters) <= import.limits().reported_cells;) {
    const InputFile& file = import.file(files[i]);
    if (is_any_listed && !file.listed) {
      import.SetUse(files[i], v1::FILE_USE_STALE);
      import.diagnostics().Count(
          kStaleFile, {file.path},
          "ignored as left over from another run: the run summary does not list it");
      continue;
    }
    ASSIGN_OR_RETURN(Counters of_context, ReadCounterFile(import, files[i]));
    counters.merge(of_context);
  }
  RETURN_IF_ERROR(import.AddReportedTable(StallTable(counters)));
  const int generation = std::max(import.profile().array().generation(), 1);
  return import.AddReportedTable(CounterTable(counters, generation));
}

}  // namespace

const Format kCounterCsv{.id = "aie_profile",
                         .title = "AI Engine counters",
                         .recognise = RecogniseCounters,
                         .read = ReadCounters,
                         .is_table = true};

}  // namespace fabscope::aie
