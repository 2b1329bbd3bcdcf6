// An enqueue's span includes its wait for a unit. A run's own time is its execution where the
// device traced that, and otherwise begins when a unit became free.
#include <cmath>
#include <map>
#include <set>

#include "server/analysis/path/reading.h"
#include "server/analysis/summary/device_figures.h"
#include "server/catalog/reported.h"
#include "server/model/clock.h"

namespace fabscope::path {
namespace {

using Runs = std::vector<Command>;

// A wait of the native API that takes less found its run already over. On a slow host it may take
// longer, which shows only beside a run of a hundred times that.
constexpr int64_t kIdleWaitNs = 30'000;
constexpr int64_t kSlowIdleWaitNs = 200'000;
// More than this is likelier a wrong clock in the counters than overhead.
constexpr int64_t kMostCountedOverheadNs = 250'000;
constexpr int kMostInferredUnits = 32;

std::map<NameId, Runs> ByKernel(const Runs& runs) {
  std::map<NameId, Runs> kernels;
  for (const Command& run : runs) kernels[run.resource].push_back(run);
  return kernels;
}

int MostAtOnce(const Runs& runs) {
  Servers servers(1);
  for (const Command& run : runs) servers.OccupyOrGrow(run.begin, run.end);
  return servers.count();
}

// Lets each run begin no sooner than one of so many units is free.
void QueueFor(int units, Runs& runs) {
  // One unit serves in the order of the ends, whatever the order of the enqueues.
  SortNearlySorted(runs, units == 1 ? &Command::end : &Command::begin);
  Servers servers(units);
  for (Command& run : runs) {
    const int64_t free_at = servers.first_free().free_at;
    run.begin = std::clamp(free_at, run.begin, run.end);
    if (free_at <= run.begin) servers.Occupy(run.end);
  }
}

// A run that finds its kernel idle cannot queue. With the right number of units, the others take as
// long as those do.
int InferUnits(const Runs& runs) {
  constexpr std::ptrdiff_t kSample = 1000;
  const Runs sample(runs.begin(), runs.begin() + std::min(std::ssize(runs), kSample));
  Typical alone;
  int64_t busy_until = kNever;
  for (const Command& run : sample) {
    if (run.begin >= busy_until) alone.Add(run.end - run.begin);
    busy_until = std::max(busy_until, run.end);
  }
  const auto expected = static_cast<double>(alone.Or(0));
  const int most = std::min(MostAtOnce(sample), kMostInferredUnits);
  int best_units = 1;
  double least_error = HUGE_VAL;
  for (int units = 1; units <= most; ++units) {
    Runs queued = sample;
    QueueFor(units, queued);
    double error = 0;
    for (const Command& run : queued)
      error += std::abs(static_cast<double>(run.end - run.begin) - expected);
    if (error >= least_error) continue;
    least_error = error;
    best_units = units;
  }
  return best_units;
}

class KernelRuns {
 public:
  KernelRuns(const Profile& profile, const Tables& traced, Program& program)
      : profile_(profile),
        program_(program),
        device_(profile, traced),
        declared_units_(CountUnitsOfKernels(profile, device_.units)),
        waits_(WaitsByEnd(program)) {}

  // Both lists are by start.
  void Add(Runs enqueues, Runs executions) {
    const int most_executing = MostAtOnce(executions);
    if (enqueues.empty()) return AddTimedByDevice(std::move(executions), most_executing);
    if (!Pair(enqueues, executions)) return AddTimedByHost(std::move(enqueues));
    if (IsNative(enqueues)) MoveFinishesToEnds(enqueues);
    for (auto& [name, runs] : ByKernel(enqueues)) {
      const bool is_whole = runs.size() == enqueues.size();
      AddTimedByDevice(std::move(runs), is_whole ? most_executing : 1);
    }
  }

  Runs Take() && {
    SortNearlySorted(all_, &Command::begin);
    return std::move(all_);
  }

 private:
  static SortedIndex WaitsByEnd(const Program& program) {
    std::vector<SortedIndex::Entry> entries;
    for (Index i = 0; i < std::ssize(program.calls) && !program.is_opencl; ++i) {
      if (program.calls[i].is_wait()) entries.push_back({program.calls[i].end, i});
    }
    return SortedIndex(std::move(entries));
  }

  // Such runs last from the call that starts them to the end of a wait.
  bool IsNative(const Runs& runs) const {
    return profile_.tracks(runs.front().host_track).inferred();
  }

  bool WasOverBeforeItsWait(const Command& run) {
    const Index wait = waits_.Find(run.finish);
    if (wait == kNone) return false;
    const int64_t waited = run.finish - program_.calls[wait].start;
    const int64_t lasted = run.finish - run.submit;
    return (waited < kIdleWaitNs && 2 * waited < lasted) ||
           (waited < kSlowIdleWaitNs && 100 * waited < lasted);
  }

  // Gives each enqueue the time and the kernel of its execution, if they fit one to one.
  bool Pair(Runs& enqueues, Runs& executions) const {
    if (executions.size() != enqueues.size()) return false;
    if (!IsNative(enqueues)) {
      SortNearlySorted(enqueues, &Command::end);
      SortNearlySorted(executions, &Command::end);
    }
    double executed = 0;
    double excess = 0;
    for (size_t i = 0; i < enqueues.size(); ++i) {
      const int64_t duration = executions[i].end - executions[i].begin;
      executed += static_cast<double>(duration);
      excess += static_cast<double>(
          std::max<int64_t>(duration - (enqueues[i].end - enqueues[i].begin), 0));
    }
    if (excess > 0.1 * executed) return false;
    for (size_t i = 0; i < enqueues.size(); ++i) {
      Command& run = enqueues[i];
      // The device's clock is only so well placed, but its durations are right.
      const int64_t duration =
          std::min(executions[i].end - executions[i].begin, run.end - run.begin);
      run.begin = std::clamp(executions[i].begin, run.submit, run.finish - duration);
      run.end = run.begin + duration;
      run.resource = executions[i].resource;
      run.track = executions[i].track;
    }
    return true;
  }

  void MoveFinishesToEnds(Runs& runs) {
    Typical completions;
    int64_t least_launch = INT64_MAX;
    for (const Command& run : runs) {
      if (!WasOverBeforeItsWait(run)) completions.Add(run.finish - run.end);
      least_launch = std::min(least_launch, run.begin - run.submit);
    }
    // Without a wait that blocked, only the starts can place the device's clock.
    const int64_t shift = completions.count() == 0 ? least_launch : 0;
    const int64_t completion = completions.Or(0);
    for (Command& run : runs) {
      if (!WasOverBeforeItsWait(run)) continue;
      run.begin -= shift;
      run.end -= shift;
      run.finish = std::min(run.finish, run.end + completion);
    }
  }

  std::optional<int> DeclaredUnits(const Runs& runs) const {
    const auto found = declared_units_.find(profile_.names(runs.front().resource));
    if (found == declared_units_.end()) return std::nullopt;
    std::set<TrackId> tracks;
    for (const Command& run : runs) tracks.insert(run.host_track);
    std::set<std::string_view> devices;
    for (const TrackId track : tracks) devices.insert(profile_.tracks(track).device());
    // A design counts the units of one card.
    const double cards = profile_.designs().empty() ? 1 : static_cast<double>(devices.size());
    return static_cast<int>(std::clamp(found->second * cards, 1.0, 4096.0));
  }

  void AddTimedByDevice(Runs runs, int most_executing) {
    std::set<TrackId> units;
    for (const Command& run : runs) units.insert(run.track);
    Resource kernel{.servers = std::max({static_cast<int>(units.size()), most_executing,
                                         DeclaredUnits(runs).value_or(1)}),
                    .is_timed_by_device = true};
    QueueFor(kernel.servers, runs);
    Keep(std::move(kernel), std::move(runs));
  }

  void AddTimedByHost(Runs runs) {
    SortNearlySorted(runs, &Command::submit);
    Runs seen_to_end = runs;
    if (IsNative(runs))
      std::erase_if(seen_to_end, [&](const Command& run) { return WasOverBeforeItsWait(run); });
    Resource kernel{.estimated_runs = std::ssize(runs) - std::ssize(seen_to_end)};
    const std::optional<int> declared = DeclaredUnits(runs);
    kernel.servers = declared ? *declared : InferUnits(runs);
    kernel.are_servers_inferred = !declared && MostAtOnce(runs) > 1;
    kernel.is_only_bounded = seen_to_end.empty() && !CountedMean(runs);
    if (kernel.estimated_runs > 0) EstimateEnds(kernel.servers, std::move(seen_to_end), runs);
    QueueFor(kernel.servers, runs);
    kernel.counted_overhead = CountedOverhead(runs);
    Keep(std::move(kernel), std::move(runs));
  }

  // A run that was over before its wait takes what the counters say, else what the others took, or
  // else the least time that any could have taken.
  void EstimateEnds(int units, Runs seen_to_end, Runs& runs) {
    const bool has_examples = !seen_to_end.empty();
    Runs examples = has_examples ? std::move(seen_to_end) : runs;
    QueueFor(units, examples);
    Typical durations;
    int64_t shortest = INT64_MAX;
    for (const Command& run : examples) {
      durations.Add(run.end - run.begin);
      shortest = std::min(shortest, run.end - run.begin);
    }
    const int64_t duration = CountedMean(runs).value_or(has_examples ? durations.Or(0) : shortest);
    Servers servers(units);
    for (Command& run : runs) {
      const int64_t begin = std::max(run.submit, servers.first_free().free_at);
      if (WasOverBeforeItsWait(run)) {
        run.end = std::min(program_.calls[waits_.Find(run.finish)].start, begin + duration);
        run.finish = run.end;
      }
      servers.Occupy(run.end);
    }
  }

  // The mean time of a run by the summary's counters, if they saw the same runs.
  std::optional<int64_t> CountedMean(const Runs& runs) const {
    double calls = 0;
    double ms = 0;
    for (const UnitFigures& unit : device_.units) {
      if (unit.kernel != profile_.names(runs.front().resource) || unit.incomplete) continue;
      calls += unit.calls;
      ms += unit.host_ms;
    }
    const double ns = ms * kNsPerMs / calls;
    const bool is_sound = ns > 0 && ns < kMaxTime && !program_.is_emulated;
    if (!is_sound || calls != static_cast<double>(runs.size())) return std::nullopt;
    return std::llround(ns);
  }

  std::optional<int64_t> CountedOverhead(const Runs& runs) const {
    const std::optional<int64_t> counted = CountedMean(runs);
    if (!counted) return std::nullopt;
    double total = 0;
    for (const Command& run : runs) total += static_cast<double>(run.end - run.begin);
    const int64_t overhead = std::llround(total / static_cast<double>(runs.size())) - *counted;
    return overhead >= 0 && overhead <= kMostCountedOverheadNs ? std::optional(overhead)
                                                               : std::nullopt;
  }

  void Keep(Resource kernel, Runs runs) {
    kernel.name = profile_.names(runs.front().resource);
    kernel.commands = std::ssize(runs);
    for (Command& run : runs) run.resource = static_cast<Index>(program_.resources.size());
    program_.resources.push_back(std::move(kernel));
    if (all_.empty()) {
      all_ = std::move(runs);
    } else {
      all_.insert(all_.end(), runs.begin(), runs.end());
    }
  }

  const Profile& profile_;
  Program& program_;
  DeviceFigures device_;
  std::map<std::string, double> declared_units_;
  SortedIndex waits_;
  Runs all_;
};

}  // namespace

void AddKernelRuns(const Profile& profile, const Tables& traced, const Runs& enqueues,
                   const Runs& executions, Program& program) {
  KernelRuns runs(profile, traced, program);
  std::map<NameId, Runs> enqueued = ByKernel(enqueues);
  std::map<NameId, Runs> executed = ByKernel(executions);
  // Runs whose kernel the host's trace does not name may be any that it has no enqueues of.
  Runs unclaimed;
  std::ranges::copy_if(executions, std::back_inserter(unclaimed),
                       [&](const Command& run) { return !enqueued.contains(run.resource); });
  for (auto& [name, own] : enqueued) {
    const bool is_unnamed = profile.names(name) == kUnknownKernel && !unclaimed.empty();
    runs.Add(std::move(own), std::exchange(is_unnamed ? unclaimed : executed[name], {}));
  }
  if (enqueued.empty()) {
    for (auto& [name, own] : executed) runs.Add({}, std::move(own));
  }

  const Runs kernel_runs = std::move(runs).Take();
  program.kernel_runs = std::ssize(kernel_runs);
  Runs commands;
  commands.reserve(program.commands.size() + kernel_runs.size());
  std::ranges::merge(program.commands, kernel_runs, std::back_inserter(commands), {},
                     &Command::begin, &Command::begin);
  program.commands = std::move(commands);
}

}  // namespace fabscope::path
