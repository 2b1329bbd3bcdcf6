#include "server/analysis/diff/path_changes.h"

#include <fmt/format.h>

#include "base/parallel.h"
#include "base/status.h"
#include "server/analysis/diff/phrases.h"
#include "server/analysis/path/verdict.h"

namespace fabscope::diff {
namespace {

// A part has moved only by at least this share of the longer path.
constexpr double kLeastMovedShare = 0.05;

struct RunPath {
  path::Chain chain;
  path::Verdict verdict;
};

absl::Status FindPathOf(const DiffPlan& plan, Side side, const Tables& traced,
                        std::optional<RunPath>& found) {
  const absl::StatusOr<path::Program> program =
      path::ReadProgram(*plan.traces[side], traced, plan.limits);
  if (ReasonOf(program.status()) == v1::ERROR_REASON_LIMIT_EXCEEDED) return absl::OkStatus();
  RETURN_IF_ERROR(program.status());
  const path::Replay replay(*program, path::Change(*program));
  path::Bounds bounds;
  if (const Selection& window = plan.selections[side]; window.has_window())
    bounds = {std::max(window.start, replay.start),
              std::min(window.end, replay.commands[replay.last_command].end)};
  if (bounds.start > bounds.end) return absl::OkStatus();
  const path::Chain chain(plan.profile(side), *program, replay, bounds);
  found = RunPath{chain, path::Verdict(*program, chain)};
  return absl::OkStatus();
}

// The time has gone from one kernel to another, which the sums by kind do not show.
bool HasOtherKernel(const RunPath& base, const RunPath& candidate, const Vocabulary& vocabulary) {
  if (base.verdict.bound != v1::BOUND_KERNEL || candidate.verdict.bound != v1::BOUND_KERNEL)
    return false;
  const path::Part& leader = *base.chain.Longest(v1::PATH_PART_KIND_KERNEL);
  const std::string name(vocabulary.Common(kBase, leader.subject));
  return 2 * candidate.chain.TimeOf(v1::PATH_PART_KIND_KERNEL, name) < leader.ns;
}

std::string MoveText(const Both<const RunPath*>& paths, const std::vector<PhaseChange>& parts,
                     const Vocabulary& vocabulary) {
  const auto bound = [&](Side side) {
    const auto& [chain, verdict] = *paths[side];
    return fmt::format("{} ({:.0f} %)", verdict.who,
                       path::ShareOf(chain, path::TimeOf(chain, verdict.bound)));
  };
  std::vector<PhaseChange> moved = parts;
  std::erase_if(moved, [](const PhaseChange& part) { return !part.time.changed; });
  const bool is_same = paths[kBase]->verdict.who == paths[kCandidate]->verdict.who;
  const std::string bounds =
      fmt::format("The base is bound by {}, and the candidate {} {}.", bound(kBase),
                  is_same ? "still by" : "by", bound(kCandidate));
  if (moved.empty())
    return HasOtherKernel(*paths[kBase], *paths[kCandidate], vocabulary) ? bounds : "";
  std::ranges::stable_sort(moved, std::greater(), [](const PhaseChange& part) {
    return std::abs(part.time.difference());
  });
  std::vector<std::string> clauses;
  for (size_t i = 0; i < std::min<size_t>(moved.size(), 2); ++i)
    clauses.push_back(fmt::format("{} time went {}", moved[i].name, FromTo(moved[i].time)));
  return fmt::format("{} On the critical path, {}.", bounds, fmt::join(clauses, ", and "));
}

}  // namespace

absl::Status ComparePaths(const Both<Tables>& traced, Evidence& evidence) {
  const DiffPlan& plan = evidence.plan;
  if (plan.axis != v1::CLOCK_KIND_HOST || !path::HasCommands(plan.profile(kBase)) ||
      !path::HasCommands(plan.profile(kCandidate)))
    return absl::OkStatus();
  Both<std::optional<RunPath>> found;
  RETURN_IF_ERROR(ForEachInParallel(kSides.size(), [&](size_t side) {
    return FindPathOf(plan, kSides[side], traced[side], found[side]);
  }));
  if (!found[kBase] || !found[kCandidate]) return absl::OkStatus();
  const Both<const RunPath*> paths = {&*found[kBase], &*found[kCandidate]};
  if (paths[kBase]->verdict.bound == v1::BOUND_UNKNOWN ||
      paths[kCandidate]->verdict.bound == v1::BOUND_UNKNOWN)
    return absl::OkStatus();
  const auto longer =
      static_cast<double>(std::max(paths[kBase]->chain.length, paths[kCandidate]->chain.length));
  for (const v1::PathPartKind kind : path::kPartKinds) {
    const Both<double> times = {static_cast<double>(paths[kBase]->chain.TimeOf(kind)),
                                static_cast<double>(paths[kCandidate]->chain.TimeOf(kind))};
    if (times[kBase] + times[kCandidate] == 0) continue;
    evidence.path.push_back({std::string(path::TitleOf(kind)),
                             Change::OfFigure(times, kOverallRatio,
                                              std::max(kLeastMovedShare * longer, kHostJitterNs))});
  }
  evidence.path_move = MoveText(paths, evidence.path, plan.vocabulary);
  return absl::OkStatus();
}

}  // namespace fabscope::diff
