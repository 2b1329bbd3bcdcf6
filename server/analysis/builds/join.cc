#include "server/analysis/builds/join.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "server/catalog/columns.h"
#include "server/catalog/xrt.h"

namespace fabscope::build {
namespace {

std::optional<Join> JoinByLinkId(const Profile& profile) {
  std::set<std::string> ran;
  for (const v1::Build& xclbin : profile.environment().builds()) ran.insert(xclbin.link_id());
  ran.erase("");
  const auto& linked = profile.build().link_ids();
  if (ran.empty() || linked.empty()) return std::nullopt;
  const auto has_run = [&ran](const std::string& id) { return ran.contains(id); };
  if (std::ranges::none_of(linked, has_run)) {
    return Join{v1::BUILD_JOIN_OTHER,
                "The reports are of another build than the run: the link summary has another id "
                "than the xclbin that ran."};
  }
  // The reports could be of the other link.
  if (!std::ranges::all_of(linked, has_run)) return std::nullopt;
  return Join{v1::BUILD_JOIN_SAME,
              "The run is of this build: its xclbin has the id of the link summary."};
}

std::optional<Join> JoinByRoutedUnits(const Profile& profile) {
  const Utilisation& kernels = profile.build().kernels();
  if (kernels.origin().stage() != stored::v1::STAGE_ROUTED) return std::nullopt;
  bool has_compared = false;
  for (const v1::Design& design : profile.designs()) {
    for (const v1::ComputeUnit& unit : design.compute_units()) {
      const auto part = std::ranges::find_if(kernels.parts(), [&](const Part& each) {
        return each.depth() > 0 && each.name() == unit.name();
      });
      if (part == kernels.parts().end() || unit.resource_stage() != "routed" ||
          unit.resources().lut() == 0)
        continue;
      has_compared = true;
      if (part->used().lut() == unit.resources().lut() &&
          part->used().reg() == unit.resources().reg())
        continue;
      return Join{v1::BUILD_JOIN_OTHER,
                  fmt::format("The reports are of another build than the run: {} has {} LUTs and "
                              "{} registers in them, but {} and {} in the xclbin that ran.",
                              unit.name(), part->used().lut(), part->used().reg(),
                              unit.resources().lut(), unit.resources().reg())};
    }
  }
  if (!has_compared) return std::nullopt;
  return Join{v1::BUILD_JOIN_SAME,
              "The run is of this build: each compute unit has the same routed LUTs and registers "
              "in the xclbin and in the reports."};
}

// The xclbin remembers an estimate for each kernel, but 2020.2 takes that of any of its modules.
// Nothing if that leaves it open.
std::optional<bool> HasSameEstimate(const Profile& profile, const Synthesis& synthesis) {
  // The summary counts a few LUTs more than the other reports.
  constexpr double kLutSlip = 8;
  for (const v1::Design& design : profile.designs()) {
    const auto kernel =
        std::ranges::find(design.kernels(), synthesis.modules(0).name(), &v1::Kernel::name);
    if (kernel == design.kernels().end() || kernel->estimated().lut() == 0) continue;
    const auto agrees = [&](const Module& module) {
      return std::abs(kernel->estimated().lut() - module.resources().lut()) <= kLutSlip &&
             kernel->estimated().reg() == module.resources().reg();
    };
    if (agrees(synthesis.modules(0))) return true;
    if (synthesis.has_all_modules() && std::ranges::none_of(synthesis.modules(), agrees))
      return false;
  }
  return std::nullopt;
}

std::vector<std::string> KernelsWithEstimate(const Profile& profile, bool same) {
  std::vector<std::string> names;
  for (const Synthesis& synthesis : profile.build().syntheses()) {
    if (HasSameEstimate(profile, synthesis) == same) names.push_back(synthesis.modules(0).name());
  }
  return names;
}

Join JoinByEstimatesOrNames(const Profile& profile, const DeviceFigures& device) {
  if (const auto others = KernelsWithEstimate(profile, false); !others.empty()) {
    return {v1::BUILD_JOIN_OTHER, fmt::format("The reports are of another build than the run: the "
                                              "xclbin that ran has other HLS estimates for {}.",
                                              fmt::join(others, ", "))};
  }
  if (const auto same = KernelsWithEstimate(profile, true); !same.empty()) {
    return {v1::BUILD_JOIN_SAME,
            fmt::format("The run is of this synthesis: the xclbin that ran has the same HLS "
                        "estimates of LUTs and registers for {}.",
                        fmt::join(same, ", "))};
  }
  const BuildFacts& build = profile.build();
  const std::set<std::string> built(build.compute_units().begin(), build.compute_units().end());
  std::set<std::string> ran;
  for (const UnitFigures& unit : device.units) ran.insert(unit.name);
  const bool has_platform =
      !build.platform().empty() &&
      std::ranges::any_of(profile.environment().devices(), [&](const std::string& name) {
        return name.starts_with(build.platform());
      });
  if (has_platform && !ran.empty() && ran == built) {
    return {v1::BUILD_JOIN_LIKELY,
            "The run may be of this build: it has the platform and the compute units of the system "
            "estimate. No file has an id, and an earlier build could have the same."};
  }
  return {v1::BUILD_JOIN_UNKNOWN,
          "Whether the run is of this build is unknown, so no estimate is set against it. The link "
          "summary or the utilisation by kernel could show it, beside a run summary with its "
          "system diagram."};
}

// Without monitors, only the host has timed the kernels. A kernel can have several rows.
std::vector<UnitFigures> EnqueuesAsUnits(const Profile& profile) {
  std::map<std::string, UnitFigures> by_kernel;
  for (const RowView row : RowsOf(profile.reported_tables(), table_id::kKernels)) {
    UnitFigures& kernel = by_kernel[row.Text(column_id::kKernel)];
    kernel.kernel = row.Text(column_id::kKernel);
    kernel.calls += row.Number(column_id::kEnqueues).value_or(0);
    kernel.host_ms += row.Number(column_id::kTotalMs).value_or(NAN);
  }
  std::vector<UnitFigures> units;
  units.reserve(by_kernel.size());
  for (const auto& [name, kernel] : by_kernel) units.push_back(kernel);
  return units;
}

std::optional<double> ClockOfUnit(const Profile& profile, const UnitFigures& figures) {
  std::set<double> clocks;
  for (const v1::Design& design : profile.designs()) {
    const auto unit =
        std::ranges::find_if(design.compute_units(), [&](const v1::ComputeUnit& each) {
          return figures.name.empty() ? each.kernel() == figures.kernel
                                      : each.name() == figures.name;
        });
    if (unit != design.compute_units().end() && unit->clock_mhz() > 0)
      clocks.insert(unit->clock_mhz());
  }
  if (clocks.size() == 1) return *clocks.begin();
  return figures.clock_mhz > 0 ? figures.clock_mhz : std::nullopt;
}

}  // namespace

Join JoinToRun(const Profile& profile, const Tables& traced) {
  if (!profile.has_build() || profile.measuring_files().empty()) return {};
  const DeviceFigures device(profile, traced);
  std::optional<Join> join = JoinByLinkId(profile);
  // A link that is repeated leaves new reports beside an old summary, and the reverse.
  if (std::optional<Join> routed = JoinByRoutedUnits(profile);
      routed && (!join || routed->outcome == v1::BUILD_JOIN_OTHER))
    join = std::move(routed);
  if (!join) join = JoinByEstimatesOrNames(profile, device);
  if (join->outcome != v1::BUILD_JOIN_SAME && join->outcome != v1::BUILD_JOIN_LIKELY) return *join;
  if (const auto others = KernelsWithEstimate(profile, false); !others.empty())
    join->text +=
        fmt::format(" But HLS's reports of {} are of another synthesis.", fmt::join(others, ", "));
  // There the kernel runs as a program on the host.
  if (profile.environment().target() == v1::TARGET_SOFTWARE_EMULATION) return *join;
  const bool has_monitors = !device.units.empty();
  join->is_timed_by_host = !has_monitors;
  for (const UnitFigures& unit : has_monitors ? device.units : EnqueuesAsUnits(profile)) {
    const Synthesis* synthesis = FindSynthesis(profile.build(), unit.kernel);
    if (synthesis == nullptr || unit.calls == 0 || HasSameEstimate(profile, *synthesis) == false)
      continue;
    join->units.push_back({.kernel = unit.kernel,
                           .unit = unit.name,
                           .cycles = synthesis->is_disputed()
                                         ? std::nullopt
                                         : FABSCOPE_FIELD(synthesis->modules(0), latency_max),
                           .clock_mhz = ClockOfUnit(profile, unit),
                           .calls = unit.calls,
                           .mean_ms = unit.host_ms / unit.calls});
    MeasuredUnit& added = join->units.back();
    const double target_ns = synthesis->modules(0).clock_target_ns();
    added.is_clock_assumed =
        !added.clock_mhz && target_ns > 0 && MostLoweredClock(profile.build()) == nullptr;
    if (added.is_clock_assumed) added.clock_mhz = 1000 / target_ns;
  }
  return *join;
}

}  // namespace fabscope::build
