#include "server/analysis/guidance/remedies.h"

#include <cctype>
#include <cmath>

#include "server/model/clock.h"

namespace fabscope::guidance {
namespace {

// Shares are rounded up to so many steps, so that many results need few replays.
constexpr double kShareSteps = 20;
constexpr size_t kMostReplays = 100;

bool HasStreams(const Profile& profile) {
  return std::ranges::any_of(profile.designs(),
                             [](const v1::Design& design) { return !design.streams().empty(); });
}

}  // namespace

std::string Remedies::KernelOf(const Observation& seen) const {
  return seen.kernel.empty() ? facts_.KernelOfUnit(seen.unit) : seen.kernel;
}

std::string Remedies::CauseOf(Remedy remedy, const Observation& seen) const {
  constexpr const char* kTransfers = "Transfers";
  constexpr const char* kHost = "The host";
  const v1::Bound bound = facts_.critical.ok() ? facts_.critical->verdict.bound : v1::BOUND_UNKNOWN;
  switch (remedy) {
    case Remedy::kFasterKernel:
    case Remedy::kFurtherUnit: {
      const std::string kernel = KernelOf(seen);
      std::string title = kernel.empty() ? "the kernels together" : path::KernelPhrase(kernel);
      title.front() = static_cast<char>(std::toupper(title.front()));
      return title;
    }
    case Remedy::kFasterTransfers:
      return kTransfers;
    case Remedy::kOverlap:
      return bound == v1::BOUND_TRANSFER ? kTransfers : "";
    case Remedy::kBusierUnits:
      // What bounds the run is what keeps its units idle.
      if (bound == v1::BOUND_HOST) return kHost;
      return bound == v1::BOUND_TRANSFER ? kTransfers : "Idle compute units";
    case Remedy::kFasterHost:
    case Remedy::kFewerLaunches:
      return kHost;
    default:
      return "";
  }
}

double Remedies::Shorten(Remedy remedy, const Observation& seen, path::Change& change) const {
  const path::Program& program = facts_.critical->program;
  const std::string kernel = KernelOf(seen);
  // Kernels that streams join hold one another up, so a fix of one may shorten any.
  const bool is_by_itself =
      remedy == Remedy::kFasterKernel &&
      !(program.overlaps_kernels && HasStreams(facts_.profile)) &&
      std::ranges::count(program.resources, kernel, &path::Resource::name) > 0;
  // A fix of one unit's port mends the other units of its kernel too.
  const UnitFigures* unit = is_by_itself ? facts_.FindUnit(seen.unit) : nullptr;
  const bool has_share = unit != nullptr && unit->host_ms > 0;
  const double share = has_share ? std::clamp(*seen.max_gain_ms / unit->host_ms, 0.0, 1.0) : 1;
  for (size_t i = 0; i < program.resources.size(); ++i) {
    const path::Resource& resource = program.resources[i];
    const bool is_shortened =
        remedy == Remedy::kFasterTransfers
            ? !resource.is_kernel() && (seen.direction == v1::ACTIVITY_UNSPECIFIED ||
                                        seen.direction == resource.direction)
            : resource.is_kernel() && (!is_by_itself || resource.name == kernel);
    if (is_shortened) change.scales[i] = 1 - std::ceil(share * kShareSteps) / kShareSteps;
  }
  if (!has_share) return *seen.max_gain_ms;
  double kernel_ms = 0;
  for (const UnitFigures& each : facts_.device.units)
    kernel_ms += each.kernel == kernel && each.host_ms > 0 ? each.host_ms : 0;
  return share * kernel_ms;
}

std::optional<double> Remedies::ReplayedGainMs(Remedy remedy, const Observation& seen) {
  if (!facts_.critical.ok() || !path::CanBeTrusted(facts_.critical->program) ||
      !(seen.max_gain_ms > 0))
    return std::nullopt;
  const path::Program& program = facts_.critical->program;
  const bool is_in_kernels =
      remedy == Remedy::kOther || remedy == Remedy::kFasterKernel || remedy == Remedy::kFreerStream;
  if (is_in_kernels && program.kernel_runs == 0) return std::nullopt;
  path::Change change(program);
  double most_ms = *seen.max_gain_ms;
  if (is_in_kernels || remedy == Remedy::kFasterTransfers) most_ms = Shorten(remedy, seen, change);
  change.overlap = remedy == Remedy::kOverlap || remedy == Remedy::kBusierUnits;
  change.without_host = remedy == Remedy::kFasterHost || remedy == Remedy::kBusierUnits;
  change.without_launches = change.without_host || remedy == Remedy::kFewerLaunches;
  // Buffers that let transfers overlap do the same for the host's own work.
  if (remedy == Remedy::kOverlap) most_ms = HUGE_VAL;
  for (size_t i = 0; i < program.resources.size() && remedy == Remedy::kFurtherUnit; ++i)
    change.servers[i] += program.resources[i].name == seen.kernel ? 1 : 0;

  const auto measured = static_cast<double>(facts_.critical->chain.length);
  if (!gains_ms_.contains(change) && gains_ms_.size() < kMostReplays) {
    const path::Chain chain(facts_.profile, program, path::Replay(program, change));
    gains_ms_[change] = (measured - static_cast<double>(chain.length)) / kNsPerMs;
  }
  const auto replayed = gains_ms_.find(change);
  return std::clamp(replayed == gains_ms_.end() ? measured / kNsPerMs : replayed->second, 0.0,
                    most_ms);
}

}  // namespace fabscope::guidance
