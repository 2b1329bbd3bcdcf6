// No trace says which call gave a command. Kernel runs follow the order of their calls. A write is
// asked for just before the run that it feeds, and a read just after the run that it follows.
#include "server/analysis/path/reading.h"

namespace fabscope::path {
namespace {

bool CanMove(CallKind kind, v1::Activity direction) {
  return kind == CallKind::kEnqueuesTransfer || kind == CallKind::kMovesData ||
         kind ==
             (direction == v1::ACTIVITY_READ ? CallKind::kEnqueuesRead : CallKind::kEnqueuesWrite);
}

template <typename Takes>
SortedIndex CallsByStart(const Program& program, const Takes& takes) {
  std::vector<SortedIndex::Entry> entries;
  for (Index i = 0; i < std::ssize(program.calls); ++i) {
    if (takes(program.calls[i].kind)) entries.push_back({program.calls[i].start, i});
  }
  return SortedIndex(std::move(entries));
}

SortedIndex KernelRunsBy(const Program& program, int64_t Command::* time) {
  std::vector<SortedIndex::Entry> entries;
  entries.reserve(program.kernel_runs);
  for (Index i = 0; i < std::ssize(program.commands); ++i) {
    if (program.IsKernelRun(i)) entries.push_back({program.commands[i].*time, i});
  }
  return SortedIndex(std::move(entries));
}

class Issuers {
 public:
  Issuers(const Lists<Index>& declared, Program& program)
      : declared_(declared),
        program_(program),
        kernel_calls_(
            CallsByStart(program, [](CallKind kind) { return kind == CallKind::kStartsKernel; })),
        runs_by_submit_(KernelRunsBy(program, &Command::submit)),
        is_claimed_(program.calls.size()) {}

  void FindForKernelRuns() {
    const bool is_one_to_one = program_.kernel_starts == program_.kernel_runs;
    for (size_t rank = 0; rank < runs_by_submit_.entries().size(); ++rank) {
      Command& run = program_.commands[runs_by_submit_.entries()[rank].index];
      const bool fits = is_one_to_one && kernel_calls_.entries()[rank].key <= run.submit;
      run.call = fits ? kernel_calls_.entries()[rank].index : kernel_calls_.LastUpTo(run.submit);
    }
  }

  // Copies count as writes.
  void FindForWrites() {
    SortedIndex calls =
        CallsByStart(program_, [](CallKind kind) { return CanMove(kind, v1::ACTIVITY_WRITE); });
    const std::vector<Index> fed_runs = FirstRunThatNeedsEach();
    for (Index i = 0; i < std::ssize(program_.commands); ++i) {
      if (program_.IsKernelRun(i) || program_.ResourceOf(i).direction == v1::ACTIVITY_READ)
        continue;
      Command& write = program_.commands[i];
      write.call = calls.LastUpTo(write.begin);
      if (ClaimIfBlockedBy(write)) continue;
      const Index run =
          fed_runs[i] != kNone ? fed_runs[i] : runs_by_submit_.FirstFrom(write.finish);
      const Index run_call = run == kNone ? kNone : program_.commands[run].call;
      if (run_call != kNone && program_.calls[run_call].start <= write.begin) {
        write.call = calls.LastUpTo(program_.calls[run_call].start);
        // A run's own call sends the arguments that are not on the device yet.
        if (write.call == kNone || is_claimed_[write.call]) write.call = run_call;
      }
      if (write.call != kNone) is_claimed_[write.call] = true;
    }
  }

  void FindForReads() {
    SortedIndex calls =
        CallsByStart(program_, [](CallKind kind) { return CanMove(kind, v1::ACTIVITY_READ); });
    SortedIndex runs_by_finish = KernelRunsBy(program_, &Command::finish);
    next_candidate_.resize(program_.calls.size());
    std::iota(next_candidate_.begin(), next_candidate_.end(), 1);
    for (Index i = 0; i < std::ssize(program_.commands); ++i) {
      if (program_.ResourceOf(i).direction != v1::ACTIVITY_READ) continue;
      Command& read = program_.commands[i];
      read.call = calls.LastUpTo(read.begin);
      if (read.call == kNone || ClaimIfBlockedBy(read)) continue;
      Index run = runs_by_finish.LastUpTo(read.begin);
      for (const Index needed : declared_[i]) run = program_.IsKernelRun(needed) ? needed : run;
      if (run != kNone && program_.commands[run].call != kNone)
        read.call = std::min(read.call, FirstFreeReadCall(program_.commands[run].call));
      is_claimed_[read.call] = true;
    }
  }

 private:
  bool ClaimIfBlockedBy(const Command& transfer) {
    if (transfer.call == kNone) return false;
    const HostCall& call = program_.calls[transfer.call];
    if (call.kind == CallKind::kEnqueuesTransfer || call.end < transfer.finish) return false;
    is_claimed_[transfer.call] = true;
    return true;
  }

  std::vector<Index> FirstRunThatNeedsEach() const {
    std::vector<Index> runs(program_.commands.size(), kNone);
    for (const SortedIndex::Entry& run : runs_by_submit_.entries()) {
      for (const Index needed : declared_[run.index]) {
        if (runs[needed] == kNone) runs[needed] = run.index;
      }
    }
    return runs;
  }

  // One past the last call if there is none. Calls that were passed over are skipped the next time.
  Index FirstFreeReadCall(Index from) {
    Index found = from;
    while (found < std::ssize(program_.calls) &&
           (is_claimed_[found] || !CanMove(program_.calls[found].kind, v1::ACTIVITY_READ)))
      found = next_candidate_[found];
    while (from < found) from = std::exchange(next_candidate_[from], found);
    return found;
  }

  const Lists<Index>& declared_;
  Program& program_;
  SortedIndex kernel_calls_;
  SortedIndex runs_by_submit_;
  std::vector<bool> is_claimed_;
  std::vector<Index> next_candidate_;
};

}  // namespace

void FindIssuers(const Lists<Index>& declared, Program& program) {
  Issuers issuers(declared, program);
  issuers.FindForKernelRuns();
  issuers.FindForWrites();
  issuers.FindForReads();
}

}  // namespace fabscope::path
