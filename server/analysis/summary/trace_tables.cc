#include "server/analysis/summary/trace_tables.h"

#include <algorithm>
#include <functional>
#include <span>

#include <fmt/format.h>

#include "base/enum_words.h"
#include "base/status.h"
#include "server/analysis/summary/device_figures.h"
#include "server/analysis/summary/layer_tables.h"
#include "server/analysis/summary/tile_tables.h"
#include "server/analysis/trace/chunks.h"
#include "server/catalog/catalog.h"
#include "server/catalog/xrt.h"
#include "server/model/clock.h"

namespace fabscope {
namespace {

// Beyond this a table is of no use to anyone, and would only fill the database.
constexpr size_t kMaxStoredRows = 10'000;

template <typename Nanoseconds>
double Ms(Nanoseconds time) {
  return static_cast<double>(time) / kNsPerMs;
}

template <typename Part, typename Whole>
double Percent(Part part, Whole whole) {
  return 100 * static_cast<double>(part) / static_cast<double>(whole);
}

// As the vendor writes it.
std::string Direction(const v1::Track& track) {
  return v1::Activity_Name(track.activity()).substr(std::string_view("ACTIVITY_").size());
}

std::string PortName(const v1::Track& track) {
  return track.compute_unit().empty() ? track.port() : track.compute_unit() + "/" + track.port();
}

class TableMaker {
 public:
  TableMaker(const Profile& profile, TraceScan scan) : profile_(profile), scan_(std::move(scan)) {}

  Tables Make() && {
    AddPhases();
    AddHostTables();
    AddDeviceTables();
    AddTopTables();
    AddCounters();
    return std::move(tables_);
  }

 private:
  using CellsOf = std::function<std::vector<Cell>(const SpanGroup&, const v1::Track&)>;

  v1::Table& NewTable(std::string_view id, const std::vector<ColumnSpec>& columns) {
    return *tables_.Add() = catalog::MakeTraceTable(id, columns);
  }

  void AddTrackCaveats(v1::Table& table, std::string_view source_table) {
    for (const TrackId id : scan_.tracks[source_table]) {
      const v1::Track& track = profile_.tracks(id);
      const v1::Clock& clock = profile_.clocks(track.clock());
      if (!track.loss().empty()) {
        AddCaveat(table, v1::QUALITY_INCOMPLETE, fmt::format("Incomplete: {}.", track.loss()));
      }
      if (track.span_count() == 0) continue;
      if (track.inferred())
        AddNote(table, "Kernel runs are inferred from the calls that start and await them.");
      if (clock.kind() == v1::CLOCK_KIND_SIMULATED)
        AddNote(table, "Times are simulated, not wall time.");
      if (HasWrongRate(clock)) {
        AddNote(table,
                fmt::format("Device times are multiplied by {:.3f} to match the host's clock.",
                            clock.correction().rate()));
      }
    }
  }

  // Rows of `before`, the count, the statistics of the durations, and `after`. Null if it has none.
  v1::Table* AddGroups(std::string_view id, std::vector<ColumnSpec> columns,
                       const ColumnSpec& count, const CellsOf& before,
                       const std::vector<ColumnSpec>& more_columns = {},
                       const CellsOf& after = nullptr) {
    std::vector<SpanGroup>& groups = scan_.groups[id];
    if (groups.empty()) return nullptr;
    columns.insert(columns.end(), {count,
                                   {column_id::kTotalMs, "Total", "ms"},
                                   {column_id::kBusyMs, "Busy", "ms"},
                                   {column_id::kMinMs, "Min", "ms"},
                                   {column_id::kMeanMs, "Mean", "ms"},
                                   {column_id::kMaxMs, "Max", "ms"},
                                   {column_id::kP50Ms, "p50", "ms"},
                                   {column_id::kP95Ms, "p95", "ms"},
                                   {column_id::kP99Ms, "p99", "ms"}});
    columns.insert(columns.end(), more_columns.begin(), more_columns.end());
    v1::Table& table = NewTable(id, columns);
    std::ranges::stable_sort(groups, std::greater(), &SpanGroup::total);
    for (SpanGroup& group : std::span(groups).first(std::min(groups.size(), kMaxStoredRows))) {
      const v1::Track& track = profile_.tracks(group.track);
      std::vector<Cell> cells = before(group, track);
      cells.insert(cells.end(),
                   {group.count, Ms(group.total), Ms(group.busy), Ms(group.min),
                    Ms(group.whole_total) / static_cast<double>(group.count), Ms(group.max)});
      for (const int64_t duration : group.percentiles.Finish())
        cells.emplace_back(scan_.has_percentiles ? Ms(duration) : NAN);
      if (after) std::ranges::copy(after(group, track), std::back_inserter(cells));
      AddRow(table, cells);
    }
    table.set_omitted_rows(static_cast<int32_t>(groups.size()) - table.rows_size());
    AddTrackCaveats(table, id);
    return &table;
  }

  void AddPhases() {
    const Phases& phases = scan_.phases;
    const std::vector<std::string_view> sources = {
        table_id::kOpenclApiCalls, table_id::kNativeApiCalls, table_id::kHalApiCalls,
        table_id::kKernels,        table_id::kComputeUnits,   table_id::kHostTransfers};
    if (phases.wall() == 0 ||
        std::ranges::all_of(sources, [&](auto& id) { return scan_.groups[id].empty(); })) {
      return;
    }
    using Parts = std::vector<std::pair<const char*, int64_t>>;
    const auto add = [&](std::string_view id, int64_t whole, const Parts& parts) -> v1::Table& {
      v1::Table& table = NewTable(id, {{column_id::kPhase, "Phase"},
                                       {column_id::kTimeMs, "Time", "ms"},
                                       {"share_pct", "Share", "%"}});
      for (const auto& [name, time] : parts) AddRow(table, {name, Ms(time), Percent(time, whole)});
      for (const std::string_view source : sources) AddTrackCaveats(table, source);
      return table;
    };
    v1::Table& wall = add(table_id::kWallTime, phases.wall(),
                          {{"set-up", phases.setup},
                           {"xclbin load", phases.load},
                           {"active window", phases.active()},
                           {"teardown", phases.teardown}});
    if (std::ranges::all_of(std::span(sources).first(3),
                            [&](auto& id) { return scan_.groups[id].empty(); })) {
      AddNote(wall, "No host calls are traced, so loading the xclbin counts as set-up.");
    }
    if (phases.active() == 0) return AddNote(wall, "No transfer or kernel is traced here.");
    v1::Table& active = add(table_id::kActiveWindow, phases.active(),
                            {{"compute", phases.compute},
                             {"transfer", phases.transfer},
                             {"compute and transfer", phases.both},
                             {"host calls", phases.host},
                             {"untraced", phases.untraced}});
    if (!scan_.computes_from_device) {
      AddNote(active,
              "Compute is the time with a kernel enqueued, as the device's trace is absent or "
              "partial.");
    }
  }

  void AddHostTables() {
    const CellsOf name = [&](const SpanGroup& group, const v1::Track&) -> std::vector<Cell> {
      return {profile_.names(group.name)};
    };
    for (const std::string_view id : {table_id::kOpenclApiCalls, table_id::kLowOverheadApiCalls,
                                      table_id::kNativeApiCalls, table_id::kHalApiCalls}) {
      AddGroups(id, {{column_id::kFunction, "Function"}}, {column_id::kCalls, "Calls"}, name);
    }
    AddGroups(table_id::kKernels, {{column_id::kKernel, "Kernel"}},
              {column_id::kEnqueues, "Enqueues"}, name);
    AddGroups(
        table_id::kHostTransfers, {{column_id::kDirection, "Direction"}},
        {column_id::kTransfers, "Transfers"},
        [](const SpanGroup&, const v1::Track& track) -> std::vector<Cell> {
          return {Direction(track)};
        },
        {{column_id::kTotalMb, "Data", "MB"},
         {column_id::kMeanKb, "Mean size", "KB"},
         {column_id::kRateMbS, "Rate", "MB/s"}},
        [](const SpanGroup& group, const v1::Track&) -> std::vector<Cell> {
          const double bytes = group.bytes.value_or(NAN);
          return {bytes / 1e6, bytes / 1e3 / static_cast<double>(group.count),
                  1e3 * bytes / group.whole_total};
        });
    AddGroups(table_id::kUserRanges, {{column_id::kLabel, "Label"}, {"tooltip", "Tooltip"}},
              {column_id::kCount, "Count"},
              [&](const SpanGroup& group, const v1::Track&) -> std::vector<Cell> {
                return {profile_.names(group.name), profile_.names(group.detail)};
              });
    std::vector<SpanGroup>& events = scan_.groups[table_id::kUserEvents];
    if (events.empty()) return;
    v1::Table& table = NewTable(table_id::kUserEvents,
                                {{column_id::kLabel, "Label"}, {column_id::kCount, "Count"}});
    std::ranges::stable_sort(events, std::greater(), &SpanGroup::count);
    for (const SpanGroup& group :
         std::span(events).first(std::min(events.size(), kMaxStoredRows))) {
      AddRow(table, {profile_.names(group.name), group.count});
    }
    table.set_omitted_rows(static_cast<int32_t>(events.size()) - table.rows_size());
    AddTrackCaveats(table, table_id::kUserEvents);
  }

  void AddDeviceTables() {
    const ColumnSpec device{column_id::kDevice, "Device"};
    const ColumnSpec unit{column_id::kComputeUnit, "Compute unit"};
    std::map<std::pair<std::string, std::string>, int64_t> busy_of_unit;
    for (SpanGroup& group : scan_.groups[table_id::kComputeUnits]) {
      const v1::Track& track = profile_.tracks(group.track);
      busy_of_unit[{track.device(), track.compute_unit()}] = group.busy;
      // The vendor's counters also count overlapping executions of one unit once.
      group.total = static_cast<double>(group.busy);
    }
    AddGroups(
        table_id::kComputeUnits, {device, unit, {column_id::kKernel, "Kernel"}},
        {column_id::kCalls, "Calls"},
        [](const SpanGroup&, const v1::Track& track) -> std::vector<Cell> {
          return {track.device(), track.compute_unit(), track.kernel()};
        },
        {{column_id::kActiveWindowPct, "Of active window", "%"},
         {column_id::kUncorrectedMs, "Total as recorded", "ms"}},
        [&](const SpanGroup& group, const v1::Track& track) -> std::vector<Cell> {
          const v1::Clock& clock = profile_.clocks(track.clock());
          const double use = std::min(Percent(group.busy, scan_.phases.active()), 100.0);
          return {IsOnHostAxis(clock) ? use : NAN,
                  Ms(group.busy) / (clock.has_correction() ? clock.correction().rate() : 1)};
        });
    AddGroups(
        table_id::kCuStalls, {device, unit, {column_id::kKind, "Kind"}},
        {column_id::kCount, "Count"},
        [](const SpanGroup&, const v1::Track& track) -> std::vector<Cell> {
          return {track.device(), track.compute_unit(), PhraseOf(track.activity())};
        },
        {{column_id::kStallPct, "Of running time", "%"}},
        [&](const SpanGroup& group, const v1::Track& track) -> std::vector<Cell> {
          return {Percent(group.busy, busy_of_unit[{track.device(), track.compute_unit()}])};
        });
    v1::Table* ports =
        AddGroups(table_id::kKernelTransfers,
                  {device,
                   {column_id::kPort, "Port"},
                   {column_id::kMemory, "Memory"},
                   {column_id::kDirection, "Direction"}},
                  {column_id::kTransfers, "Bursts"},
                  [](const SpanGroup&, const v1::Track& track) -> std::vector<Cell> {
                    return {track.device(), PortName(track), track.memory(), Direction(track)};
                  });
    if (ports != nullptr) AddNote(*ports, "Bursts carry no size, and a coarse trace merges them.");
    AddGroups(table_id::kStreams,
              {device, {column_id::kPort, "Stream"}, {column_id::kKind, "Kind"}},
              {column_id::kCount, "Count"},
              [](const SpanGroup&, const v1::Track& track) -> std::vector<Cell> {
                return {track.device(), PortName(track), PhraseOf(track.activity())};
              });
    AddGroups(table_id::kKernelFunctions, {unit, {column_id::kFunction, "Function"}},
              {column_id::kCalls, "Calls"},
              [&](const SpanGroup& group, const v1::Track& track) -> std::vector<Cell> {
                return {track.compute_unit(), profile_.names(group.name)};
              });
    if (scan_.groups[table_id::kKernels].empty()) return;
    v1::Table& table = NewTable(table_id::kDevices,
                                {device, {column_id::kActiveMs, "First to last enqueue", "ms"}});
    const auto& known = profile_.environment().devices();
    for (const auto& [name, window] : scan_.device_windows) {
      if (window.start > window.end) continue;
      AddRow(table,
             {name.empty() && known.size() == 1 ? known[0] : name, Ms(window.end - window.start)});
    }
    AddTrackCaveats(table, table_id::kKernels);
  }

  void AddTopTables() {
    const ColumnSpec start{column_id::kStartMs, "Start", "ms"};
    const ColumnSpec duration{column_id::kDurationMs, "Duration", "ms"};
    for (const auto& [id, spans] : scan_.longest) {
      if (spans.empty()) continue;
      const bool of_kernels = id == table_id::kTopKernels;
      v1::Table& table = of_kernels ? NewTable(id, {{column_id::kKernel, "Kernel"},
                                                    {column_id::kDevice, "Device"},
                                                    start,
                                                    duration})
                                    : NewTable(id, {{column_id::kAddress, "Address"},
                                                    {column_id::kMemory, "Memory"},
                                                    start,
                                                    duration,
                                                    {column_id::kSizeKb, "Size", "KB"},
                                                    {column_id::kRateMbS, "Rate", "MB/s"}});
      for (const auto& [track, span] : spans) {
        const double bytes = span.Is(kHasBytes) ? static_cast<double>(span.amount) : NAN;
        if (of_kernels) {
          AddRow(table, {profile_.names(span.name), profile_.tracks(track).device(), Ms(span.start),
                         Ms(span.duration)});
        } else {
          const bool located = HasAddress(profile_.tracks(track), span);
          AddRow(table, {located ? Cell(fmt::format("{:#x}", static_cast<uint64_t>(span.address)))
                                 : Cell(),
                         profile_.names(span.detail), Ms(span.start), Ms(span.duration),
                         bytes / 1e3, 1e3 * bytes / static_cast<double>(span.duration)});
        }
      }
      AddTrackCaveats(table, of_kernels ? table_id::kKernels : table_id::kHostTransfers);
    }
  }

  void AddCounters() {
    v1::Table power =
        catalog::MakeTraceTable(table_id::kPower, {{column_id::kDevice, "Device"},
                                                   {"samples", "Samples"},
                                                   {column_id::kMeanW, "Average", "W"},
                                                   {column_id::kPeakW, "Peak", "W"},
                                                   {column_id::kEnergyJ, "Energy", "J"},
                                                   {column_id::kTimeMs, "Over", "ms"}});
    v1::Table others = catalog::MakeTraceTable(table_id::kCounters, {{"counter", "Counter"},
                                                                     {"unit", "Unit"},
                                                                     {"samples", "Samples"},
                                                                     {"mean", "Average"},
                                                                     {"peak", "Peak"}});
    for (const auto& [id, samples] : scan_.samples) {
      if (samples.count == 0) continue;
      const v1::Track& track = profile_.tracks(id);
      const auto time = static_cast<double>(samples.last_time - samples.first_time);
      const double mean = time > 0 ? samples.integral / time : samples.last_value;
      if (track.activity() == v1::ACTIVITY_BOARD_POWER) {
        AddRow(power, {track.device(), samples.count, mean, samples.peak, samples.integral / 1e9,
                       Ms(time)});
      } else {
        AddRow(others, {PathOf(track), track.unit(), samples.count, mean, samples.peak});
      }
    }
    for (v1::Table* table : {&power, &others}) {
      if (table->rows_size() > 0) *tables_.Add() = std::move(*table);
    }
  }

  const Profile& profile_;
  TraceScan scan_;
  Tables tables_;
};

absl::StatusOr<Tables> TablesOfScan(const TraceReader& reader, const Selection& selection,
                                    TraceScan scan) {
  Tables tables = TableMaker(reader.profile(), std::move(scan)).Make();
  for (v1::Table& table : tables) {
    if (table.id() == table_id::kComputeUnits)
      SetUseOfUnits(TracedUnits(reader.profile(), tables, selection.start, selection.end), table);
  }
  RETURN_IF_ERROR(AddTileTables(reader, selection, tables));
  RETURN_IF_ERROR(AddLayerTables(reader, selection, tables));
  return tables;
}

}  // namespace

absl::StatusOr<Tables> ComputeTraceTables(const TraceReader& reader, const Selection& selection,
                                          const ScanOptions& options) {
  ASSIGN_OR_RETURN(TraceScan scan, ScanTrace(reader, selection, options));
  return TablesOfScan(reader, selection, std::move(scan));
}

absl::StatusOr<Tables> ComputeWholeRun(const TraceReader& reader, Slices& slices,
                                       size_t spans_of_slice) {
  ASSIGN_OR_RETURN(const Selection everything, Selection::Of(reader.profile(), {}, {}));
  ASSIGN_OR_RETURN(TraceScan scan, ScanAndSlice(reader, spans_of_slice, slices));
  return TablesOfScan(reader, everything, std::move(scan));
}

}  // namespace fabscope
