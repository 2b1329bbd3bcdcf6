#include "server/analysis/summary/device_figures.h"

#include <algorithm>
#include <set>

#include "base/enum_words.h"
#include "base/text.h"
#include "server/analysis/summary/reported_tables.h"
#include "server/catalog/reported.h"
#include "server/catalog/xrt.h"
#include "server/model/clock.h"

namespace fabscope {
namespace {

using MsByDevice = std::map<std::string, double>;

std::optional<double> MsOfDevice(const MsByDevice& times, const std::string& device) {
  // The native API does not say which device a kernel ran on.
  const auto found = times.contains(device) ? times.find(device) : times.find("");
  return found == times.end() ? std::nullopt : std::optional(found->second);
}

bool AreUnitsOnHostAxis(const Profile& profile) {
  return std::ranges::all_of(profile.tracks(), [&profile](const v1::Track& track) {
    return track.role() != v1::TRACK_ROLE_CU_EXECUTION ||
           IsOnHostAxis(profile.clocks(track.clock()));
  });
}

// By the enqueues, or by the executions where there are none on the same axis.
MsByDevice TracedDeviceMs(const Profile& profile, const Tables& traced, int64_t from = INT64_MIN,
                          int64_t to = INT64_MAX) {
  MsByDevice times;
  const v1::Table* devices = FindTable(traced, table_id::kDevices);
  if (devices != nullptr && AreUnitsOnHostAxis(profile)) {
    for (const RowView row : RowsOf(*devices)) {
      if (devices->quality() == v1::QUALITY_GOOD)
        times[row.Text(column_id::kDevice)] = row.Number(column_id::kActiveMs).value_or(0);
    }
    return times;
  }
  std::map<std::string, std::pair<int64_t, int64_t>> extents;
  for (const stored::v1::ChunkInfo& chunk : profile.chunks()) {
    const v1::Track& track = profile.tracks(chunk.track());
    if (track.role() != v1::TRACK_ROLE_CU_EXECUTION || !track.loss().empty()) continue;
    const v1::Clock& clock = profile.clocks(track.clock());
    auto& [start, end] = extents.try_emplace(track.device(), INT64_MAX, INT64_MIN).first->second;
    start = std::min(start, Corrected(clock, chunk.first_start()));
    end = std::max(end, Corrected(clock, chunk.last_end()));
    times[track.device()] =
        static_cast<double>(std::min(end, to) - std::max(start, from)) / kNsPerMs;
  }
  return times;
}

std::vector<UnitFigures> UnitsOf(const Tables& tables) {
  std::map<std::pair<std::string, std::string>, UnitFigures> units;
  for (const RowView row : RowsToAddUp(tables, table_id::kComputeUnits)) {
    UnitFigures& unit = units[{row.Text(column_id::kDevice), row.Text(column_id::kComputeUnit)}];
    unit = {
        .device = row.Text(column_id::kDevice),
        .name = row.Text(column_id::kComputeUnit),
        .kernel = row.Text(column_id::kKernel),
        .calls = unit.calls + row.Number(column_id::kCalls).value_or(0),
        .total_ms =
            unit.total_ms +
            row.Number(column_id::kTotalMs).value_or(row.Number(column_id::kCalls) > 0 ? NAN : 0),
        .clock_mhz = row.Number(column_id::kClockMhz)};
  }
  std::vector<UnitFigures> list;
  list.reserve(units.size());
  for (auto& [key, unit] : units) list.push_back(std::move(unit));
  return list;
}

std::vector<TransferFigures> TransfersOf(const Tables& tables, std::string_view id) {
  std::vector<TransferFigures> list;
  for (const RowView row : RowsOf(tables, id)) {
    const v1::Traffic traffic = TrafficOf(row, "bandwidth_pct");
    if (traffic.transfers() <= 0) continue;
    TransferFigures figures{row.Text(column_id::kDevice), row.Text(column_id::kPort),
                            row.Text(column_id::kMemory),
                            EnumOfWord<v1::Activity>(row.Text(column_id::kDirection)), traffic};
    for (const std::string_view latency : {column_id::kMeanNs, column_id::kLatencyNs}) {
      if (const auto ns = row.Number(latency); ns > 0)
        figures.summed_ms = traffic.transfers() * *ns / kNsPerMs;
    }
    figures.peak_mb_s = row.Number(column_id::kIdealPeakMbS);
    if (!figures.peak_mb_s && traffic.bandwidth_pct() > 0 && traffic.rate_mb_s() > 0)
      figures.peak_mb_s = 100 * traffic.rate_mb_s() / traffic.bandwidth_pct();
    list.push_back(std::move(figures));
  }
  return list;
}

// The vendor has a row for each context.
std::vector<TransferFigures> JoinContexts(const std::vector<TransferFigures>& rows) {
  std::vector<TransferFigures> joined;
  for (const TransferFigures& row : rows) {
    const auto known = std::ranges::find(joined, row.direction, &TransferFigures::direction);
    if (known == joined.end()) {
      joined.push_back(row);
      continue;
    }
    const double ms = known->active_ms().value_or(NAN) + row.active_ms().value_or(NAN);
    v1::Traffic& sum = known->traffic;
    sum.set_transfers(sum.transfers() + row.traffic.transfers());
    if (sum.has_bytes()) sum.set_bytes(sum.bytes() + row.traffic.bytes());
    if (!(ms > 0)) continue;
    sum.set_rate_mb_s(sum.bytes() / ms / 1e3);
    if (known->peak_mb_s) sum.set_bandwidth_pct(100 * sum.rate_mb_s() / *known->peak_mb_s);
  }
  return joined;
}

}  // namespace

std::optional<double> UnitFigures::utilization_pct() const {
  // Two clocks time the two, so they can differ by a little.
  constexpr double kSlack = 1.05;
  if (!(device_ms > 0) || !(host_ms <= kSlack * *device_ms)) return std::nullopt;
  return std::min(100 * host_ms / *device_ms, 100.0);
}

std::vector<UnitFigures> TracedUnits(const Profile& profile, const Tables& traced, int64_t start,
                                     int64_t end) {
  const MsByDevice device_ms = TracedDeviceMs(profile, traced, start, end);
  std::vector<UnitFigures> units = UnitsOf(traced);
  for (UnitFigures& unit : units) {
    unit.host_ms = unit.total_ms;
    unit.incomplete = FindTable(traced, table_id::kComputeUnits)->quality() != v1::QUALITY_GOOD;
    if (!unit.incomplete) unit.device_ms = MsOfDevice(device_ms, unit.device);
  }
  return units;
}

void SetUseOfUnits(const std::vector<UnitFigures>& units, v1::Table& table) {
  std::map<std::pair<std::string_view, std::string_view>, std::optional<double>> uses;
  for (const UnitFigures& unit : units) uses[{unit.device, unit.name}] = unit.utilization_pct();
  if (!FindColumn(table, column_id::kUtilizationPct))
    AddColumn(table, {column_id::kUtilizationPct, "Use", "%"});
  const int column = FindColumn(table, column_id::kUtilizationPct).value_or(0);
  for (int i = 0; i < table.rows_size(); ++i) {
    const RowView row(table, i);
    const Cell use(uses[{row.Text(column_id::kDevice), row.Text(column_id::kComputeUnit)}]);
    *table.mutable_rows(i)->mutable_values(column) = use.value();
  }
}

Tables ReportedTablesWithUse(const Profile& profile, const Tables& traced) {
  Tables tables = UniformReportedTables(profile);
  for (v1::Table& table : tables) {
    if (table.id() == table_id::kComputeUnits && !table.rows().empty())
      SetUseOfUnits(DeviceFigures(profile, traced).units, table);
  }
  return tables;
}

DeviceFigures::DeviceFigures(const Profile& profile, const Tables& traced)
    : units(UnitsOf(profile.reported_tables())),
      ports(TransfersOf(profile.reported_tables(), table_id::kKernelTransfers)),
      host(TransfersOf(traced, table_id::kHostTransfers)) {
  const Tables reported = UniformReportedTables(profile);
  std::vector<TransferFigures> counted_host =
      JoinContexts(TransfersOf(reported, table_id::kHostTransfers));
  const bool twice = !counted_host.empty() &&
                     FindTable(reported, table_id::kHostTransfers)->quality() == v1::QUALITY_WRONG;
  for (TransferFigures& figures : counted_host) {
    if (!twice) break;
    figures.traffic.set_transfers(figures.traffic.transfers() / 2);
    figures.traffic.set_bytes(figures.traffic.bytes() / 2);
  }
  if (!counted_host.empty() && (!twice || host.empty())) host = std::move(counted_host);
  if (ports.empty()) ports = TransfersOf(traced, table_id::kKernelTransfers);
  for (const auto& [device, value] : ParametersNamed(profile, "DEVICE_EXEC_TIME")) {
    if (const std::optional<double> ms = ParseDouble(value)) device_ms[std::string(device)] = *ms;
  }
  const MsByDevice traced_ms = TracedDeviceMs(profile, traced);
  if (units.empty()) {
    units = TracedUnits(profile, traced);
  } else {
    // Under emulation the counters show simulated time, and the trace wall time.
    const bool same_time = profile.environment().target() != v1::TARGET_HARDWARE_EMULATION;
    for (UnitFigures& unit : units) {
      unit.device_ms = MsOfDevice(device_ms, unit.device);
      if (!unit.device_ms && same_time) unit.device_ms = MsOfDevice(traced_ms, unit.device);
    }
  }
  if (device_ms.empty()) device_ms = traced_ms;

  const auto wrong_clock = std::ranges::find_if(profile.clocks(), HasWrongRate);
  if (wrong_clock != profile.clocks().end() &&
      !RowsOf(profile.reported_tables(), table_id::kComputeUnits).empty())
    counter_scale = wrong_clock->correction().rate();
  for (UnitFigures& unit : units) unit.host_ms = counter_scale * unit.total_ms;
}

// The runtime's own count comes last, as it grows with every load of the xclbin.
std::map<std::string, double> CountUnitsOfKernels(const Profile& profile,
                                                  const std::vector<UnitFigures>& units) {
  std::map<std::string, double> counts;
  std::set<std::string> disputed;
  for (const v1::Design& design : profile.designs()) {
    std::map<std::string, double> own;
    for (const v1::ComputeUnit& unit : design.compute_units()) {
      if (unit.kernel() != kArrayKernel) ++own[unit.kernel()];
    }
    for (const auto& [kernel, count] : own) {
      if (counts.emplace(kernel, count).first->second != count) disputed.insert(kernel);
    }
  }
  for (const std::string& kernel : disputed) counts.erase(kernel);
  double loads = 0;
  for (const RowView row : RowsOf(profile.reported_tables(), table_id::kOpenclApiCalls)) {
    if (row.Text(column_id::kFunction) == "clCreateProgramWithBinary")
      loads = row.Number(column_id::kCalls).value_or(0);
  }
  std::map<std::string, double> seen;
  for (const UnitFigures& unit : units) ++seen[unit.kernel];
  for (const auto& [kernel, value] : ParametersNamed(profile, "KERNEL_COUNT")) {
    double& count = seen[std::string(kernel)];
    if (loads <= 1) count = std::max(count, ParseDouble(value).value_or(0));
  }
  counts.merge(seen);
  std::erase_if(counts, [](const auto& entry) { return entry.second == 0; });
  return counts;
}

v1::Traffic TrafficOf(const RowView& row, std::string_view share_column) {
  v1::Traffic traffic;
  traffic.set_transfers(row.Number(column_id::kTransfers).value_or(0));
  if (const auto size = row.Number(column_id::kMeanKb))
    traffic.set_bytes(1000 * *size * traffic.transfers());
  if (const auto rate = row.Number(column_id::kRateMbS)) traffic.set_rate_mb_s(*rate);
  if (const auto share = row.Number(share_column)) traffic.set_bandwidth_pct(*share);
  return traffic;
}

const TransferFigures* FindDirection(const std::vector<TransferFigures>& link,
                                     v1::Activity direction) {
  const auto found = std::ranges::find(link, direction, &TransferFigures::direction);
  return found == link.end() ? nullptr : &*found;
}

}  // namespace fabscope
