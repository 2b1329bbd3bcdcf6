// What each wait of the host was for. One that blocked was for the command that ended just before
// it returned. Any other is taken to leave as many kernel runs pending as the program's waits
// usually do.
#include <queue>

#include "server/analysis/path/reading.h"

namespace fabscope::path {
namespace {

constexpr int64_t kShortestUntracedWaitNs = 200'000;
constexpr int64_t kLongestWakeUpNs = 300'000;

// The waits of one function.
struct Habit {
  // Kernel runs that were still pending after a wait that blocked.
  Typical pending;
  // Kernel runs asked for before its first wait, and between two waits.
  Index opening = 0;
  Typical steps;
  Index kernels_at_last_wait = 0;
  int64_t waits = 0;
  // What follows from those.
  int64_t depth = 0;
  int64_t step = 0;
};

class WaitFinder {
 public:
  WaitFinder(SortedIndex& finishes, Program& program)
      : finishes_(finishes), program_(program), done_(program.threads) {
    for (Index i = 0; i < std::ssize(program.calls); ++i) {
      if (program.calls[i].is_wait()) waits_.push_back(i);
    }
    awaited_.reserve(program.commands.size());
  }

  Lists<Index> Find() {
    AddBlockingTransfers();
    LearnHabits();
    SortNearlySorted(waits_, [&](Index wait) { return program_.calls[wait].end; });
    if (program_.is_opencl) {
      for (const Index wait : waits_) AddForOpenCl(wait);
    } else {
      AddInOrderOfRuns();
    }
    return {program_.calls.size(), awaited_};
  }

 private:
  Habit& HabitOf(const HostCall& wait) {
    return habits_[wait.kind == CallKind::kWaitsForQueue ? 0 : 1];
  }

  // The replay meets a command by its begin, which must come before the wait's end.
  void Add(Index call, Index command) {
    if (program_.commands[command].begin < program_.calls[call].end)
      awaited_.emplace_back(call, command);
  }

  void AddBlockingTransfers() {
    for (Index i = 0; i < std::ssize(program_.commands); ++i) {
      const Command& command = program_.commands[i];
      if (command.call == kNone) continue;
      const HostCall& call = program_.calls[command.call];
      const bool can_block =
          call.kind != CallKind::kEnqueuesTransfer && call.kind != CallKind::kStartsKernel;
      if (can_block && command.finish <= call.end) Add(command.call, i);
    }
  }

  // The last command to finish during the call, or kNone.
  Index BlockerOf(const HostCall& call) {
    const Index last = finishes_.LastUpTo(call.end);
    return last != kNone && program_.commands[last].finish > call.start ? last : kNone;
  }

  void LearnHabits() {
    Typical idle_lags;
    Typical wake_lags;
    for (const Index index : waits_) {
      const HostCall& wait = program_.calls[index];
      const Index blocker = BlockerOf(wait);
      const int64_t lag =
          wait.end - (blocker == kNone ? wait.start : program_.commands[blocker].finish);
      (blocker == kNone ? idle_lags : wake_lags).Add(lag);
      Habit& habit = HabitOf(wait);
      if (wait.kernels_before > habit.kernels_at_last_wait) {
        if (habit.opening > 0) habit.steps.Add(wait.kernels_before - habit.kernels_at_last_wait);
        if (habit.opening == 0) habit.opening = wait.kernels_before;
        habit.kernels_at_last_wait = wait.kernels_before;
      }
      // The last waits drain the pipeline, and show nothing of its depth.
      if (wait.kernels_before == program_.kernel_starts) continue;
      ++habit.waits;
      if (blocker != kNone && program_.commands[blocker].call != kNone &&
          2 * lag < wait.end - wait.start)
        habit.pending.Add(wait.kernels_before - 1 - program_.IterationOf(blocker));
    }
    program_.lag_of_idle_wait = idle_lags.Or(0);
    program_.lag_after_work = wake_lags.Or(0);
    for (Habit& habit : habits_) {
      habit.step = habit.steps.Or(habit.opening);
      const bool has_evidence = habit.pending.count() > habit.waits / 10;
      habit.depth =
          std::max<int64_t>(has_evidence ? habit.pending.Or(0) : habit.opening - habit.step, 0);
    }
    if (program_.queues == 1) habits_[0].depth = 0;
  }

  void CollectDoneBy(int64_t time) {
    const std::vector<SortedIndex::Entry>& all = finishes_.entries();
    for (; next_finish_ < all.size() && all[next_finish_].key <= time; ++next_finish_) {
      const Index command = all[next_finish_].index;
      const Index call = program_.commands[command].call;
      if (call != kNone)
        done_[program_.calls[call].thread].emplace(program_.IterationOf(command), command);
    }
  }

  void AddForOpenCl(Index index) {
    const HostCall& wait = program_.calls[index];
    Habit& habit = HabitOf(wait);
    CollectDoneBy(wait.end);
    int64_t latest = wait.start;
    for (DoneCommands& done = done_[wait.thread]; !done.empty(); done.pop()) {
      const auto [iteration, command] = done.top();
      if (habit.depth > 0 && iteration >= wait.kernels_before - habit.depth) break;
      Add(index, command);
      latest = std::max(latest, program_.commands[command].finish);
    }
    const Index blocker = BlockerOf(wait);
    if (blocker != kNone && program_.commands[blocker].finish > latest &&
        wait.end - latest > 3 * program_.lag_after_work)
      Add(index, blocker);
    if (wait.kernels_before == program_.kernel_starts) {
      habit.depth = std::max<int64_t>(habit.depth - habit.step, 0);
    } else if (blocker == kNone && wait.kernels_before > 0) {
      ++program_.idle_waits;
    }
  }

  // A wait of the native API is for one run: that which ends with it, or else the oldest that is
  // over.
  void AddInOrderOfRuns() {
    std::priority_queue<Index, std::vector<Index>, std::greater<>> over;
    const std::vector<SortedIndex::Entry>& all = finishes_.entries();
    for (const Index index : waits_) {
      const HostCall& wait = program_.calls[index];
      Index ending = kNone;
      for (; next_finish_ < all.size() && all[next_finish_].key <= wait.end; ++next_finish_) {
        if (!program_.IsKernelRun(all[next_finish_].index)) continue;
        if (ending != kNone) over.push(ending);
        ending = all[next_finish_].index;
      }
      const bool blocked = ending != kNone && program_.commands[ending].finish > wait.start;
      if (ending != kNone && !blocked) over.push(ending);
      if (blocked) {
        Add(index, ending);
      } else if (!over.empty()) {
        Add(index, over.top());
        over.pop();
      }
    }
  }

  // With their iterations, the earliest first.
  using DoneCommands = std::priority_queue<std::pair<Index, Index>,
                                           std::vector<std::pair<Index, Index>>, std::greater<>>;

  SortedIndex& finishes_;
  Program& program_;
  std::vector<Index> waits_;
  std::array<Habit, 2> habits_;
  // By thread: finished, and not yet awaited.
  std::vector<DoneCommands> done_;
  size_t next_finish_ = 0;
  Lists<Index>::Entries awaited_;
};

// The host asked again and again from `paused` on, and stopped asking once the work had finished.
bool PolledUntil(const Program& program, int64_t paused, int64_t finish, int64_t resumed) {
  const auto first_from = [&](int64_t time) {
    return std::ranges::lower_bound(program.polls, time);
  };
  const auto after_finish = first_from(resumed) - first_from(finish);
  return first_from(paused) < first_from(finish) && after_finish >= 1 && after_finish <= 2;
}

// A host that polls, or sleeps until a callback, makes its next call just after a command ends. One
// that is busy does so only by chance, so nearly all such pauses must show it.
void FindUntracedWaits(SortedIndex& finishes, Program& program) {
  std::vector<std::pair<Index, Index>> prompts;
  int64_t pauses = 0;
  bool are_very_close = true;
  for (Index i = 0; i < std::ssize(program.calls); ++i) {
    HostCall& call = program.calls[i];
    if (call.previous == kNone || call.is_wait()) continue;
    const HostCall& previous = program.calls[call.previous];
    const int64_t pause = call.start - (call.forks ? previous.start : previous.end);
    if (pause < kShortestUntracedWaitNs && !call.forks) continue;
    const Index last = finishes.LastUpTo(call.start - 1);
    const int64_t lag = last == kNone ? pause : call.start - program.commands[last].finish;
    if (lag >= pause) continue;
    if (call.forks) {
      call.prompted_by = last;
      continue;
    }
    if (PolledUntil(program, previous.end, program.commands[last].finish, call.start)) {
      call.prompted_by = last;
      ++program.untraced_waits;
      continue;
    }
    ++pauses;
    if (lag > std::min(pause / 5, kLongestWakeUpNs)) continue;
    prompts.emplace_back(i, last);
    are_very_close = are_very_close && lag <= pause / 100;
  }
  constexpr int64_t kConvincingCount = 5;
  if (10 * std::ssize(prompts) < 9 * pauses || (pauses < kConvincingCount && !are_very_close))
    return;
  for (const auto& [call, command] : prompts) program.calls[call].prompted_by = command;
  program.untraced_waits += std::ssize(prompts);
}

}  // namespace

void FindAwaited(SortedIndex& finishes, Program& program) {
  program.awaited = WaitFinder(finishes, program).Find();
  FindUntracedWaits(finishes, program);
}

}  // namespace fabscope::path
