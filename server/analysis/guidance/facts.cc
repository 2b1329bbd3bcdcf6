#include "server/analysis/guidance/facts.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "server/analysis/stalls/diagnosis.h"
#include "server/catalog/xrt.h"
#include "server/model/clock.h"
#include "server/model/diagnostic_kinds.h"

namespace fabscope::guidance {
namespace {

// Only OpenCL programs fill the summary's table, though every summary has it.
std::optional<std::map<std::string, double>> CountEnqueues(const Facts& facts) {
  std::map<std::string, double> counts;
  for (const RowView row : RowsOf(facts.profile.reported_tables(), table_id::kKernels))
    counts[row.Text(column_id::kKernel)] += row.Number(column_id::kEnqueues).value_or(0);
  for (const auto& [kernel, activity] : facts.activity.kernels)
    counts.emplace(kernel, activity.enqueues);
  if (counts.empty() && facts.Parameters("DEVICE_EXEC_TIME").empty()) return std::nullopt;
  return counts;
}

// The native API's calls do not say which kernel they start.
bool StartsKernelsUnnamed(const Profile& profile) {
  const auto starts = [](std::string_view function) {
    return function == "xrt::run::start" || function == "xrtRunStart" ||
           function.ends_with("::write_register");
  };
  const Tables& reported = profile.reported_tables();
  if (!RowsOf(reported, table_id::kKernels).empty()) return false;
  return std::ranges::any_of(profile.names(), starts) ||
         std::ranges::any_of(RowsOf(reported, table_id::kNativeApiCalls), [&](const RowView& row) {
           return starts(row.Text(column_id::kFunction));
         });
}

absl::StatusOr<CriticalPath> FindPath(const TraceReader& reader, const Tables& traced,
                                      const Limits& limits) {
  if (!path::HasCommands(reader.profile()))
    return Fail(v1::ERROR_REASON_NO_DATA, "no kernel run or transfer is traced");
  ASSIGN_OR_RETURN(path::Program program, path::ReadProgram(reader, traced, limits));
  return CriticalPath(reader.profile(), std::move(program));
}

}  // namespace

CriticalPath::CriticalPath(const Profile& profile, path::Program read)
    : program(std::move(read)),
      chain(profile, program, path::Replay(program, path::Change(program)), {},
            [this](const path::Step& step) {
              path::Step& longest = longest_steps[{step.kind, step.subject}];
              if (step.length() >= longest.length()) longest = step;
            }),
      verdict(program, chain) {
  verdict.AddRunnerUp(profile, program, path::Change(program), chain);
}

absl::StatusOr<Facts> Facts::Of(const TraceReader& reader, const Tables& traced,
                                const Limits& limits) {
  Facts facts{reader.profile(), traced, DeviceFigures(reader.profile(), traced)};
  ASSIGN_OR_RETURN(facts.activity, ScanActivity(reader));
  facts.critical = FindPath(reader, traced, limits);
  const v1::ErrorReason reason = ReasonOf(facts.critical.status());
  if (reason != v1::ERROR_REASON_NO_DATA && reason != v1::ERROR_REASON_LIMIT_EXCEEDED)
    RETURN_IF_ERROR(facts.critical.status());
  if (facts.profile.has_array()) {
    ASSIGN_OR_RETURN(facts.diagnosis, stalls::Diagnose(reader));
  }
  for (const auto& [tile, core] : CoresOf(facts.profile)) {
    if (FindDiagnostic(facts.profile, kDoubtfulEvents) != nullptr) break;
    ASSIGN_OR_RETURN(CoreWork work, WorkOf(reader, core));
    facts.cores.emplace_back(core, std::move(work));
  }
  facts.units_of_kernel = CountUnitsOfKernels(facts.profile, facts.device.units);
  facts.enqueues = CountEnqueues(facts);
  facts.has_unnamed_starts = StartsKernelsUnnamed(facts.profile);
  return facts;
}

std::optional<double> Facts::ParameterSum(std::string_view key, std::string_view part) const {
  std::optional<double> sum;
  for (const auto& [element, value] : Parameters(key)) {
    const std::optional<double> number = ParseDouble(value);
    if (number && Contains(element, part)) sum = sum.value_or(0) + *number;
  }
  return sum;
}

bool Facts::is_emulated() const {
  const v1::Target target = profile.environment().target();
  return target == v1::TARGET_HARDWARE_EMULATION || target == v1::TARGET_SOFTWARE_EMULATION;
}

bool Facts::is_embedded() const {
  return std::ranges::any_of(profile.designs(), &v1::Design::embedded) ||
         std::ranges::any_of(Parameters("MEMORY_USAGE"),
                             [](const Parameter& bank) {
                               return Split(bank.element, '|').back().starts_with("HP");
                             }) ||
         std::ranges::any_of(profile.environment().devices(), [](const std::string& name) {
           return WithoutDeviceIndex(name) == "edge";
         });
}

std::optional<double> Facts::EnqueuesOf(const std::string& kernel) const {
  if (!enqueues) return std::nullopt;
  if (enqueues->contains(kernel)) return enqueues->at(kernel);
  return has_unnamed_starts ? std::nullopt : std::optional(0.0);
}

double Facts::CountAllUnits() const {
  double units = 0;
  for (const auto& [kernel, count] : units_of_kernel) units += count;
  return units;
}

std::string Facts::SubjectOf(std::string_view device_name, std::string_view name) const {
  return device.device_ms.size() > 1 ? fmt::format("{}/{}", device_name, name) : std::string(name);
}

const UnitFigures* Facts::FindUnit(std::string_view name) const {
  const auto found = std::ranges::find(device.units, name, &UnitFigures::name);
  return found == device.units.end() ? nullptr : &*found;
}

std::string Facts::KernelOfUnit(std::string_view name) const {
  if (const UnitFigures* unit = FindUnit(name)) return unit->kernel;
  for (const v1::Design& design : profile.designs()) {
    const auto unit = std::ranges::find(design.compute_units(), name, &v1::ComputeUnit::name);
    if (unit != design.compute_units().end()) return unit->kernel();
  }
  return units_of_kernel.size() == 1 ? units_of_kernel.begin()->first : "";
}

std::optional<Spot> Facts::LongestSpan(const std::function<bool(const v1::Track&)>& wanted) const {
  std::optional<Spot> longest;
  for (const auto& [track, span] : activity.longest_spans) {
    if (wanted(profile.tracks(track)) &&
        (!longest || span.length() > longest->window.end() - longest->window.start()))
      longest = SpotOf(span, track);
  }
  return longest;
}

Spot Facts::SpotOf(Stretch stretch, std::optional<TrackId> track) const {
  const ClockId clock = track ? profile.tracks(*track).clock() : kHostClock;
  v1::Window window;
  window.set_start(stretch.start);
  window.set_end(std::max(stretch.end, stretch.start + 1));
  window.set_unit(UnitOf(profile.clocks(clock)));
  if (!IsOnHostAxis(profile.clocks(clock))) window.set_clock(profile.clocks(clock).name());
  return {window, track};
}

}  // namespace fabscope::guidance
