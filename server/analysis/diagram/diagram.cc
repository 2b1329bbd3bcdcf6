#include "server/analysis/diagram/diagram.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "server/catalog/capture_advice.h"
#include "server/catalog/xrt.h"

namespace fabscope {
namespace {

// The summary writes a port's name in lower case, and the linker in upper.
std::string PortKey(const std::string& unit, const std::string& port) {
  return Lower(unit + "/" + port);
}

// Several cards may hold the same design. Their counts add up; their rates do not.
void AddTraffic(const v1::Traffic& added, v1::Traffic& sum) {
  if (sum.transfers() == 0) {
    sum = added;
    return;
  }
  sum.set_transfers(sum.transfers() + added.transfers());
  if (added.has_bytes()) sum.set_bytes(sum.bytes() + added.bytes());
  sum.clear_rate_mb_s();
  sum.clear_bandwidth_pct();
}

// The run's figures name only the unit, so those of a name that several designs have fit none.
std::set<std::string> UnitsOfSeveralDesigns(const v1::Diagram& diagram) {
  std::set<std::string> seen;
  std::set<std::string> shared;
  for (const v1::Design& design : diagram.designs()) {
    for (const v1::ComputeUnit& unit : design.compute_units()) {
      if (!seen.insert(Lower(unit.name())).second) shared.insert(Lower(unit.name()));
    }
  }
  return shared;
}

void JoinUnits(const DeviceFigures& figures, const std::set<std::string>& ambiguous,
               v1::Design& design) {
  std::map<std::string, v1::ComputeUnit*> units;
  std::map<std::string, v1::KernelPort*> ports;
  for (v1::ComputeUnit& unit : *design.mutable_compute_units()) {
    if (ambiguous.contains(Lower(unit.name()))) continue;
    units[Lower(unit.name())] = &unit;
    for (v1::KernelPort& port : *unit.mutable_ports())
      ports[PortKey(unit.name(), port.name())] = &port;
  }
  // Over all the cards that hold it.
  std::map<const v1::ComputeUnit*, UnitFigures> sums;
  for (const UnitFigures& use : figures.units) {
    v1::ComputeUnit* unit = units[Lower(use.name)];
    if (unit == nullptr) continue;
    unit->set_calls(
        std::llround(std::min<double>(static_cast<double>(unit->calls()) + use.calls, kMaxTime)));
    if (!std::isnan(use.total_ms)) unit->set_total_ms(unit->total_ms() + use.total_ms);
    if (use.clock_mhz && !unit->has_clock_mhz()) unit->set_clock_mhz(*use.clock_mhz);
    UnitFigures& sum = sums[unit];
    sum.host_ms += use.host_ms;
    sum.device_ms = sum.device_ms.value_or(0) + use.device_ms.value_or(NAN);
    unit->clear_utilization_pct();
    if (const std::optional<double> share = sum.utilization_pct())
      unit->set_utilization_pct(*share);
  }
  for (const TransferFigures& use : figures.ports) {
    v1::KernelPort* port = ports[Lower(use.port)];
    if (port == nullptr) continue;
    AddTraffic(use.traffic, use.direction == v1::ACTIVITY_READ ? *port->mutable_read()
                                                               : *port->mutable_written());
  }
}

void JoinStreams(const Profile& profile, const std::set<std::string>& ambiguous,
                 v1::Design& design) {
  std::map<std::string, RowView> by_port;
  for (const RowView row : RowsOf(profile.reported_tables(), table_id::kStreams)) {
    by_port.emplace(Lower(row.Text(column_id::kSourcePort)), row);
    by_port.emplace(Lower(row.Text(column_id::kTargetPort)), row);
  }
  const auto row_of = [&](const std::string& unit, const std::string& port) {
    return ambiguous.contains(Lower(unit)) ? by_port.end() : by_port.find(PortKey(unit, port));
  };
  for (v1::Stream& stream : *design.mutable_streams()) {
    auto found = row_of(stream.source(), stream.source_port());
    if (found == by_port.end()) found = row_of(stream.target(), stream.target_port());
    if (found == by_port.end()) continue;
    const RowView row = found->second;
    *stream.mutable_traffic() = TrafficOf(row, "link_utilization_pct");
    if (const auto share = row.Number(column_id::kLinkStallPct)) stream.set_stall_pct(*share);
    if (const auto share = row.Number(column_id::kLinkStarvePct)) stream.set_starve_pct(*share);
  }
}

void AddDiagramNotes(const Profile& profile, const DeviceFigures& figures, v1::Diagram& diagram) {
  if (figures.units.empty())
    diagram.add_notes("Calls and use are unknown. " + AdviceOnCapture(profile, Capture::kUnits));
  if (figures.ports.empty())
    diagram.add_notes("The ports' traffic is unknown. " +
                      AdviceOnCapture(profile, Capture::kPorts));
  if (std::ranges::any_of(figures.units, &UnitFigures::incomplete))
    diagram.add_notes("The trace is incomplete, so calls and times may be too low.");
  if (figures.counter_scale != 1)
    diagram.add_notes(fmt::format("By the host's clock, times are {:.3f} times those shown.",
                                  figures.counter_scale));
  std::set<std::string> absent(profile.environment().kernels().begin(),
                               profile.environment().kernels().end());
  for (const v1::Design& design : diagram.designs()) {
    for (const v1::Kernel& kernel : design.kernels()) absent.erase(kernel.name());
  }
  if (!absent.empty())
    diagram.add_notes(ToText(
        fmt::format("The run also used {}, which no design here holds; upload its xclbin too.",
                    fmt::join(absent, ", "))));
}

}  // namespace

v1::Diagram DrawDiagram(const Profile& profile, const Tables& traced) {
  const DeviceFigures figures(profile, traced);
  v1::Diagram diagram;
  *diagram.mutable_designs() = profile.designs();
  const std::set<std::string> ambiguous = UnitsOfSeveralDesigns(diagram);
  for (v1::Design& design : *diagram.mutable_designs()) {
    JoinUnits(figures, ambiguous, design);
    JoinStreams(profile, ambiguous, design);
  }
  if (!ambiguous.empty()) {
    diagram.add_notes(ToText(fmt::format(
        "Several designs have a unit named {}, so its figures fit none; the summary has them.",
        fmt::join(ambiguous, " or "))));
  }
  if (const TransferFigures* read = FindDirection(figures.host, v1::ACTIVITY_READ))
    *diagram.mutable_host_read() = read->traffic;
  if (const TransferFigures* written = FindDirection(figures.host, v1::ACTIVITY_WRITE))
    *diagram.mutable_host_written() = written->traffic;
  AddDiagramNotes(profile, figures, diagram);
  *diagram.mutable_tables() = MakeDiagramTables(diagram);
  return diagram;
}

}  // namespace fabscope
