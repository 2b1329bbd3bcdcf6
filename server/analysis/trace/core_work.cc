#include "server/analysis/trace/core_work.h"

#include <algorithm>
#include <numeric>

#include "base/status.h"
#include "server/analysis/trace/rounds.h"
#include "server/model/diagnostic_kinds.h"

namespace fabscope {
namespace {

// A pause lasts so many periods. Stalls like that are no pauses if there are more than a few, or
// too few iterations to show what is usual.
constexpr double kPeriodsInPause = 10;
constexpr int64_t kMostPauses = 3;
constexpr int64_t kIterationsPerPause = 8;

class WorkFinder {
 public:
  WorkFinder(const TraceReader& reader, const Core& core, const Selection& window)
      : reader_(reader), core_(core), window_(window) {}

  absl::StatusOr<CoreWork> Find() && {
    ASSIGN_OR_RETURN(work_.iterations, IterationsOf(reader_, core_));
    RETURN_IF_ERROR(FindSteadyState());
    RETURN_IF_ERROR(FindPauses());
    const std::vector<int64_t> starts = UnpausedStarts(work_);
    work_.round_length = RoundLength(starts);
    work_.round_cycles = MiddleOf(Differences(starts, work_.round_length));
    if (starts.size() > work_.round_length) {
      const size_t periods = (starts.size() - 1) / work_.round_length * work_.round_length;
      work_.mean_period_cycles =
          static_cast<double>(starts.back() - starts[starts.size() - 1 - periods]) /
          static_cast<double>(periods);
    }
    NarrowToWindow();
    RETURN_IF_ERROR(AddUpStalls());
    RETURN_IF_ERROR(AddUpCalls());
    return std::move(work_);
  }

 private:
  // Calls `take` with each stall's kind, its span and its rank among those of its kind.
  template <typename Take>
  absl::Status ForStalls(bool with_memory, const Take& take) const {
    for (const auto& [kind, activity] : kStallKinds) {
      if (kind == v1::STALL_KIND_MEMORY && !with_memory) continue;
      int64_t rank = 0;
      RETURN_IF_ERROR(ForSpansOf(reader_, core_.TrackOf(activity), {},
                                 [&](const Span& span) { take(kind, span, rank++); }));
    }
    return absl::OkStatus();
  }

  int PortOf(v1::StallKind kind, int64_t rank) const {
    return kind == v1::STALL_KIND_LOCK ? PortOfStall(core_, rank) : kUnknownPort;
  }

  absl::Status FindSteadyState() {
    const Iterations& iterations = work_.iterations;
    const bool mostly_pairs = 2 * iterations.calls.size() >= iterations.starts.size();
    if (iterations.starts.size() < 2 && iterations.calls.empty()) return FindByStalls();
    work_.steady_start = iterations.starts.front();
    work_.steady_end = mostly_pairs ? iterations.calls.back().end : iterations.starts.back();
    return absl::OkStatus();
  }

  // Without markers: while it runs, from the first stall's end to the start of one that lasts to
  // the end.
  absl::Status FindByStalls() {
    int64_t start = core_.longest->traced().start();
    int64_t end = core_.longest->traced().end();
    bool is_first = true;
    RETURN_IF_ERROR(
        ForSpansOf(reader_, core_.TrackOf(v1::ACTIVITY_ACTIVE), {}, [&](const Span& span) {
          if (std::exchange(is_first, false)) start = span.start;
          end = span.end();
        }));
    std::optional<Span> first;
    std::optional<Span> last;
    RETURN_IF_ERROR(ForStalls(/*with_memory=*/false, [&](v1::StallKind, const Span& span, int64_t) {
      if (span.Is(kPulses) || span.duration < kShortestWait) return;
      if (!first || span.start < first->start) first = span;
      if (!last || span.end() > last->end()) last = span;
    }));
    const bool ends_in_stall =
        last && (last->Is(kUnfinished) || last->end() + kShortestWait >= end);
    work_.steady_start = first ? first->end() : start;
    work_.steady_end = std::max(ends_in_stall ? last->start : end, work_.steady_start);
    return absl::OkStatus();
  }

  absl::Status FindPauses() {
    const std::vector<int64_t>& starts = work_.iterations.starts;
    const std::optional<double> period = MiddleOf(Differences(starts, 1));
    if (!period) return absl::OkStatus();
    // Where kernels take turns, the median period may be that of a short one.
    int64_t longest_call = 0;
    for (const KernelCall& call : work_.iterations.calls)
      longest_call = std::max(longest_call, call.end - call.start);
    const double round = MiddleOf(Differences(starts, RoundLength(starts))).value_or(0) /
                         static_cast<double>(RoundLength(starts));
    const double usual = std::max(*period, static_cast<double>(longest_call));
    const double shortest = kPeriodsInPause * std::min(round, usual);
    std::vector<Pause> pauses;
    RETURN_IF_ERROR(
        ForStalls(/*with_memory=*/false, [&](v1::StallKind kind, const Span& span, int64_t rank) {
          if (!span.Is(kPulses) && static_cast<double>(span.duration) > shortest &&
              span.start >= work_.steady_start && span.end() <= work_.steady_end)
            pauses.push_back({span.start, span.end(), PortOf(kind, rank)});
        }));
    std::ranges::sort(pauses, {}, &Pause::start);
    const bool overlap = std::ranges::adjacent_find(pauses, [](const Pause& a, const Pause& b) {
                           return a.end > b.start;
                         }) != pauses.end();
    const bool are_few = std::ssize(pauses) <= kMostPauses ||
                         FindDiagnostic(reader_.profile(), kSeveralLaunches) != nullptr;
    if (overlap || kIterationsPerPause * std::ssize(pauses) > std::ssize(starts))
      return absl::OkStatus();
    if (are_few) {
      work_.pauses = std::move(pauses);
      return absl::OkStatus();
    }
    work_.gaps = std::ssize(pauses);
    for (const Pause& gap : pauses) work_.gap_cycles += gap.end - gap.start;
    return absl::OkStatus();
  }

  void NarrowToWindow() {
    const v1::Window& traced = core_.longest->traced();
    start_ = std::clamp(window_.start, traced.start(), traced.end());
    end_ = std::clamp(window_.end, start_, traced.end());
    work_.steady_start = std::clamp(work_.steady_start, start_, end_);
    work_.steady_end = std::clamp(work_.steady_end, work_.steady_start, end_);
    work_.startup_cycles = work_.steady_start - start_;
    work_.end_cycles = end_ - work_.steady_end;
    for (Pause& pause : work_.pauses) {
      pause.start = std::clamp(pause.start, start_, end_);
      pause.end = std::clamp(pause.end, start_, end_);
      work_.paused_cycles += pause.end - pause.start;
    }
    std::erase_if(work_.pauses, [](const Pause& pause) { return pause.start == pause.end; });
  }

  absl::Status AddUpStalls() {
    for (const auto& [kind, activity] : kStallKinds) {
      if (core_.TrackOf(activity) == nullptr) continue;
      work_.stalled_cycles[kind] = 0;
      work_.unpaused_cycles[kind] = 0;
    }
    return ForStalls(/*with_memory=*/true, [&](v1::StallKind kind, const Span& span, int64_t rank) {
      const int64_t steady = CyclesWithin(span, work_.steady_start, work_.steady_end);
      const auto pause = std::ranges::upper_bound(work_.pauses, span.start, {}, &Pause::end);
      const int64_t paused =
          pause == work_.pauses.end() ? 0 : CyclesWithin(span, pause->start, pause->end);
      work_.stalled_cycles[kind] += steady;
      work_.unpaused_cycles[kind] += steady - paused;
      if (kind != v1::STALL_KIND_LOCK || core_.program == nullptr || span.Is(kPulses) ||
          span.duration < kShortestWait || CyclesWithin(span, start_, end_) == 0)
        return;
      PortWaits& waits = work_.waits[PortOf(kind, rank)];
      waits.startup += CyclesWithin(span, start_, work_.steady_start);
      waits.steady += steady;
      waits.count += steady > 0 ? 1 : 0;
      waits.paused += paused;
      waits.end += CyclesWithin(span, work_.steady_end, end_);
    });
  }

  // For each call, the name of its function; none at all if the core is not known to run several.
  std::vector<std::string_view> FunctionsOf(const std::vector<KernelCall>& calls) const {
    static constexpr std::array<std::string_view, kMostKindsOfCall> kUnnamed = {
        "unnamed 1", "unnamed 2", "unnamed 3", "unnamed 4"};
    std::vector<std::string_view> names;
    if (core_.program != nullptr && !core_.program->function_of_start().empty()) {
      const std::string& numbers = core_.program->function_of_start();
      for (size_t i = 0; i < calls.size() && core_.program->functions_size() > 1; ++i) {
        const size_t iteration = calls[i].iteration;
        const int number =
            iteration < numbers.size() ? static_cast<uint8_t>(numbers[iteration]) : 0;
        names.push_back(number == 0 ? std::string_view() : core_.program->functions(number - 1));
      }
      return names;
    }
    const std::vector<int64_t> bounds = work_.round_length > 1
                                            ? BoundsBetweenKinds(work_.iterations.calls)
                                            : std::vector<int64_t>();
    for (size_t i = 0; i < calls.size() && !bounds.empty(); ++i)
      names.push_back(kUnnamed.at(std::ranges::upper_bound(bounds, calls[i].end - calls[i].start) -
                                  bounds.begin()));
    return names;
  }

  absl::Status AddUpCalls() {
    std::vector<KernelCall> calls = work_.iterations.calls;
    std::erase_if(calls, [&](const KernelCall& call) {
      return call.start < window_.start || call.end > window_.end;
    });
    ASSIGN_OR_RETURN(const std::vector<int64_t> vector_cycles,
                     VectorCyclesOf(reader_, core_, calls));
    for (const KernelCall& call : calls) work_.kernel_cycles += call.end - call.start;
    if (!vector_cycles.empty()) {
      work_.vector_pct =
          100 * static_cast<double>(std::reduce(vector_cycles.begin(), vector_cycles.end())) /
          static_cast<double>(work_.kernel_cycles);
    }
    const std::vector<std::string_view> names = FunctionsOf(calls);
    std::map<std::string_view, FunctionTime> functions;
    for (size_t i = 0; i < names.size(); ++i) {
      if (names[i].empty()) continue;
      FunctionTime& function = functions[names[i]];
      function.cycles_of_calls.push_back(calls[i].end - calls[i].start);
      if (!vector_cycles.empty())
        function.vector_cycles = function.vector_cycles.value_or(0) + vector_cycles[i];
    }
    for (auto& [name, function] : functions)
      work_.functions.emplace_back(std::move(function)).name = name;
    return absl::OkStatus();
  }

  const TraceReader& reader_;
  const Core& core_;
  const Selection& window_;
  // The window, within what is traced.
  int64_t start_ = 0;
  int64_t end_ = 0;
  CoreWork work_;
};

}  // namespace

std::optional<double> CoreWork::StalledPct(v1::StallKind kind) const {
  if (!unpaused_cycles.contains(kind) || working_cycles() <= 0) return std::nullopt;
  return 100 * static_cast<double>(unpaused_cycles.at(kind)) /
         static_cast<double>(working_cycles());
}

std::optional<double> CoreWork::WaitingPct() const {
  std::optional<double> sum;
  for (const auto& [kind, activity] : kStallKinds) {
    if (kind != v1::STALL_KIND_MEMORY && StalledPct(kind))
      sum = sum.value_or(0) + *StalledPct(kind);
  }
  return sum;
}

int CoreWork::MainPort() const {
  int64_t all = 0;
  for (const auto& [kind, cycles] : unpaused_cycles)
    all += kind == v1::STALL_KIND_MEMORY ? 0 : cycles;
  int main = kUnknownPort;
  int64_t most = 0;
  int64_t named = 0;
  for (const auto& [port, each] : waits) {
    const int64_t cycles = each.steady - each.paused;
    named += port == kUnknownPort ? 0 : cycles;
    if (cycles > most) std::tie(main, most) = std::pair(port, cycles);
  }
  return most > all - named ? main : kUnknownPort;
}

absl::StatusOr<CoreWork> WorkOf(const TraceReader& reader, const Core& core,
                                const Selection& window) {
  return WorkFinder(reader, core, window).Find();
}

int PortOfStall(const Core& core, int64_t rank) {
  if (core.program == nullptr || rank >= std::ssize(core.program->port_of_stall()))
    return kUnknownPort;
  const int number = static_cast<uint8_t>(core.program->port_of_stall()[rank]);
  return number == 0 ? kUnknownPort : core.program->ports(number - 1);
}

std::vector<int64_t> UnpausedStarts(const CoreWork& work) {
  std::vector<int64_t> starts = work.iterations.starts;
  auto pause = work.pauses.begin();
  int64_t paused = 0;
  for (int64_t& start : starts) {
    for (; pause != work.pauses.end() && pause->end <= start; ++pause)
      paused += pause->end - pause->start;
    start -= paused;
  }
  return starts;
}

}  // namespace fabscope
