// What each command waited for: what the trace declares, the flow of data, and what the times show.
#include "server/analysis/path/reading.h"

namespace fabscope::path {
namespace {

// Where dependencies are declared, a shorter delay needs no other cause.
constexpr int64_t kOrdinaryLagNs = 500'000;

bool AreOneAtATime(const std::vector<Command>& commands) {
  return std::ranges::adjacent_find(commands, [](const Command& first, const Command& second) {
           return first.finish > second.submit;
         }) == commands.end();
}

class NeedFinder {
 public:
  NeedFinder(const Lists<Index>& declared, SortedIndex& finishes, Program& program)
      : declared_(declared),
        finishes_(finishes),
        program_(program),
        is_in_order_(program.is_opencl && !program.declares_needs &&
                     AreOneAtATime(program.commands)),
        run_of_iteration_(program.kernel_starts + 1, kNone) {
    needs_.reserve(2 * program.commands.size());
    for (Index i = static_cast<Index>(program.commands.size()) - 1; i >= 0; --i) {
      if (!program.IsKernelRun(i)) continue;
      first_kernel_ = program.commands[i].resource;
      if (program.commands[i].call != kNone) run_of_iteration_[program.IterationOf(i)] = i;
    }
  }

  Lists<Need> Find() {
    const Lists<Index> inputs = WritesOfEachRun();
    Index last_run = kNone;
    for (Index i = 0; i < std::ssize(program_.commands); ++i) {
      ready_ = kNever;
      for (const Index needed : declared_[i]) AddOrder(i, needed);
      if (is_in_order_ && i > 0) AddOrder(i, i - 1);
      for (const Index write : inputs[i]) AddData(i, write);
      if (program_.ResourceOf(i).direction == v1::ACTIVITY_READ)
        AddData(i, SourceOfRead(i, last_run));
      if (program_.IsKernelRun(i)) {
        if (IsDone(last_run, i) && CarriesData(last_run, i))
          Add(i, {last_run, Need::kIfOverlapped});
        last_run = i;
      }
      ExplainDelay(i);
    }
    return {program_.commands.size(), needs_};
  }

 private:
  bool IsDone(Index needed, Index waiting) const {
    return needed != kNone && needed < waiting &&
           program_.commands[needed].finish <= program_.commands[waiting].submit;
  }

  // A kernel that follows another is its next stage, unless it begins the next round.
  bool CarriesData(Index needed, Index waiting) const {
    const Index from = program_.commands[needed].resource;
    const Index to = program_.commands[waiting].resource;
    if (!program_.IsKernelRun(waiting))
      return program_.IsKernelRun(needed) && program_.resources[to].direction == v1::ACTIVITY_READ;
    if (!program_.IsKernelRun(needed))
      return program_.resources[from].direction != v1::ACTIVITY_READ;
    return from != to && to != first_kernel_;
  }

  Lists<Index> WritesOfEachRun() const {
    Lists<Index>::Entries writes;
    for (Index i = 0; i < std::ssize(program_.commands); ++i) {
      if (program_.IsKernelRun(i) || program_.ResourceOf(i).direction == v1::ACTIVITY_READ ||
          program_.commands[i].call == kNone)
        continue;
      const Index run = run_of_iteration_[program_.IterationOf(i)];
      if (run != kNone) writes.emplace_back(run, i);
    }
    return {program_.commands.size(), writes};
  }

  Index SourceOfRead(Index read, Index last_run) const {
    if (program_.commands[read].call == kNone || program_.IterationOf(read) < 0) return last_run;
    const Index run = run_of_iteration_[program_.IterationOf(read)];
    return IsDone(run, read) ? run : last_run;
  }

  void Add(Index waiting, Need need) {
    needs_.emplace_back(waiting, need);
    if (need.HoldsIf(false)) ready_ = std::max(ready_, program_.commands[need.command].finish);
  }

  void AddOrder(Index waiting, Index needed) {
    Add(waiting, {needed, CarriesData(needed, waiting) ? Need::kAlways : Need::kAsWritten});
  }

  // OpenCL declares no dependency on a command that is already done. The native API has none at
  // all.
  void AddData(Index waiting, Index needed) {
    const std::span<const Index> declared = declared_[waiting];
    if (!IsDone(needed, waiting) || (!declared.empty() && declared.back() == needed)) return;
    Add(waiting,
        {needed, program_.is_opencl && declared.empty() ? Need::kAlways : Need::kIfOverlapped});
  }

  // A command that started long after it could, and just after something else, waited for that.
  void ExplainDelay(Index waiting) {
    Command& command = program_.commands[waiting];
    if (command.call == kNone) {
      const Index last = finishes_.LastUpTo(command.submit);
      if (IsDone(last, waiting)) Add(waiting, {last, Need::kAlways});
      return;
    }
    const int64_t served = program_.IsKernelRun(waiting) ? kNever : command.server_free;
    const int64_t ready = std::max({ready_, served, program_.calls[command.call].end});
    if (command.submit - ready <= (program_.declares_needs ? kOrdinaryLagNs : 0)) return;
    const Index last = finishes_.LastUpTo(command.submit);
    const int64_t finish = IsDone(last, waiting) ? program_.commands[last].finish : kNever;
    if (finish - ready > 2 * (command.submit - finish)) {
      AddOrder(waiting, last);
    } else if (command.submit - ready > kLongestLagNs) {
      TakeLaterCall(command, ready);
    }
  }

  // Calls that gave no command can make an earlier call seem the one.
  void TakeLaterCall(Command& command, int64_t ready) const {
    const auto next =
        std::ranges::upper_bound(program_.calls, command.submit, {}, &HostCall::start);
    constexpr std::ptrdiff_t kLookBack = 8;
    for (auto call = next; call != program_.calls.begin() && next - call < kLookBack;) {
      if ((--call)->start <= ready) return;
      if (call->is_wait() || call->kind == CallKind::kLoadsDesign) continue;
      command.call = static_cast<Index>(call - program_.calls.begin());
      return;
    }
  }

  const Lists<Index>& declared_;
  SortedIndex& finishes_;
  Program& program_;
  bool is_in_order_;
  std::vector<Index> run_of_iteration_;
  Index first_kernel_ = kNone;
  Lists<Need>::Entries needs_;
  // When the needs of the present command were met.
  int64_t ready_ = kNever;
};

}  // namespace

void FindNeeds(const Lists<Index>& declared, SortedIndex& finishes, Program& program) {
  program.needs = NeedFinder(declared, finishes, program).Find();
}

}  // namespace fabscope::path
