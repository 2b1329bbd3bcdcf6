#include "server/analysis/path/replay.h"

#include <cmath>

namespace fabscope::path {
namespace {

// However much a change slows a run, its times stay in range.
constexpr int64_t kLatestReplayedTime = int64_t{1} << 60;

// When something was ready in the measured run, and is in the replay.
struct Readiness {
  int64_t measured = kNever;
  int64_t replayed = kNever;
  Index command = kNone;
};

// When an event follows one of its causes in the replay. If that was not the last cause in the
// measured run, the run shows only that its lag is no longer than the time that passed.
int64_t Following(const Readiness& cause, int64_t last_cause, int64_t event, int64_t typical_lag) {
  // With fewer units, a run waits for one that nothing had used before it in the measured run.
  if (cause.measured <= kNever) return cause.replayed + typical_lag;
  const int64_t passed = event - cause.measured;
  return cause.replayed + (cause.measured == last_cause ? passed : std::min(typical_lag, passed));
}

class Replayer {
 public:
  Replayer(const Program& program, const Change& change, Replay& replay)
      : program_(program),
        change_(change),
        replay_(replay),
        overlaps_(change.overlap && program.kernel_runs > 1) {
    for (const int count : change.servers) servers_.emplace_back(count);
  }

  // Whatever an event waits for lies before it in the measured run, so that order serves.
  void Run() {
    replay_.commands.reserve(program_.commands.size());
    replay_.calls.reserve(program_.calls.size());
    for (const Command& command : program_.commands) {
      StartCallsUpTo(command.begin);
      RunCommand(command);
    }
    StartCallsUpTo(INT64_MAX);
    if (!program_.calls.empty()) EndCall(static_cast<Index>(program_.calls.size()) - 1);
  }

 private:
  int64_t HostTime(int64_t measured) const { return change_.without_host ? 0 : measured; }

  void StartCallsUpTo(int64_t time) {
    while (replay_.calls.size() < program_.calls.size() &&
           program_.calls[replay_.calls.size()].start <= time)
      replay_.calls.push_back(StartCall(program_.calls[replay_.calls.size()]));
  }

  ReplayedCall StartCall(const HostCall& call) {
    if (call.previous == kNone) return {.start = call.start};
    if (!call.forks) EndCall(call.previous);
    const HostCall& previous = program_.calls[call.previous];
    const int64_t paused = call.forks ? previous.start : previous.end;
    const int64_t resumed =
        call.forks ? replay_.calls[call.previous].start : replay_.calls[call.previous].end;
    if (call.prompted_by == kNone) return {.start = resumed + HostTime(call.start - paused)};
    const int64_t lag = HostTime(call.start - program_.commands[call.prompted_by].finish);
    const int64_t prompt = replay_.commands[call.prompted_by].finish;
    if (overlaps_ || prompt <= resumed) return {.start = resumed + lag};
    return {.start = prompt + lag, .starts_after = call.prompted_by};
  }

  void EndCall(Index index) {
    const HostCall& call = program_.calls[index];
    ReplayedCall& replayed = replay_.calls[index];
    Readiness work;
    for (const Index command : program_.awaited[index]) {
      work.measured = std::max(work.measured, program_.commands[command].finish);
      TakeIfLater(command, work);
    }
    const int64_t duration = call.end - call.start;
    if (work.command == kNone) {
      replayed.end =
          replayed.start + (call.kind == CallKind::kLoadsDesign ? duration : HostTime(duration));
      return;
    }
    if (change_.without_host && !overlaps_) {
      replayed.end = std::max(replayed.start, work.replayed);
      if (work.replayed > replayed.start) replayed.ends_after = work.command;
      return;
    }
    if (overlaps_ && call.kind == CallKind::kMovesData) {
      const Command& transfer = program_.commands[work.command];
      replayed.end =
          replayed.start + duration - (transfer.end - transfer.begin) + DurationOf(transfer);
      return;
    }
    const int64_t last = std::max(call.start, work.measured);
    replayed.end =
        Following({call.start, replayed.start}, last, call.end, program_.lag_of_idle_wait);
    const int64_t woken = Following(work, last, call.end, program_.lag_after_work);
    if (overlaps_ || woken < replayed.end) return;
    replayed.end = woken;
    // Work that ends before the call begins was not waited for.
    if (work.replayed > replayed.start) replayed.ends_after = work.command;
  }

  void TakeIfLater(Index command, Readiness& readiness) const {
    if (replay_.commands[command].finish <= readiness.replayed) return;
    readiness.replayed = replay_.commands[command].finish;
    readiness.command = command;
  }

  int64_t DurationOf(const Command& command) const {
    const int64_t duration = command.end - command.begin;
    const int64_t overhead =
        std::min(duration, program_.resources[command.resource].counted_overhead.value_or(0));
    const double scale = change_.scales[command.resource];
    const int64_t work = duration - overhead;
    const int64_t scaled =
        scale == 1 ? work
                   : std::llround(std::min<double>(static_cast<double>(work) * scale, kMaxTime));
    return scaled + (change_.without_launches ? 0 : overhead);
  }

  void RunCommand(const Command& command) {
    const auto index = static_cast<Index>(replay_.commands.size());
    const Resource& resource = program_.resources[command.resource];
    Servers& servers = servers_[command.resource];
    const bool takes_server = command.server_free <= command.begin;
    Readiness given;
    if (command.call != kNone)
      given = {program_.calls[command.call].start, replay_.calls[command.call].start};
    Readiness supplied;
    for (const Need& need : program_.needs[index]) {
      if (need.HoldsIf(false))
        supplied.measured = std::max(supplied.measured, program_.commands[need.command].finish);
      if (need.HoldsIf(overlaps_)) TakeIfLater(need.command, supplied);
    }
    Readiness served;
    if (takes_server)
      served = {command.server_free, servers.first_free().free_at,
                servers.first_free().last_command};

    const int64_t last = std::max({given.measured, supplied.measured, served.measured});
    // Without the host's calls, the time between commands is all that shows of it.
    const bool is_lag_the_hosts = command.call == kNone || !resource.is_kernel();
    const bool has_lags = !(is_lag_the_hosts ? change_.without_host : change_.without_launches);
    ReplayedCommand replayed{.begin = kNever};
    const auto consider = [&](const Readiness& cause, int64_t typical_lag,
                              ReplayedCommand::Cause kind) {
      const int64_t begin =
          has_lags ? Following(cause, last, command.begin, typical_lag) : cause.replayed;
      if (begin >= replayed.begin)
        replayed = {.begin = begin, .after = cause.command, .cause = kind};
    };
    // On a tie, the last cause of the measured run is the cause.
    for (const bool is_last : {false, true}) {
      if (command.call != kNone && (given.measured == last) == is_last)
        consider(given, resource.lag_after_call, ReplayedCommand::kCall);
      if (supplied.command != kNone && (supplied.measured == last) == is_last)
        consider(supplied, resource.lag_after_need, ReplayedCommand::kNeed);
      if (served.command != kNone && (served.measured == last) == is_last)
        consider(served, resource.lag_after_server, ReplayedCommand::kServer);
    }
    const bool is_anchored = command.call != kNone || supplied.command != kNone;
    const int64_t own_start = last > command.submit ? command.submit : command.begin;
    if (!is_anchored && own_start > replayed.begin) replayed = {.begin = own_start};

    replayed.end = std::min(replayed.begin + DurationOf(command), kLatestReplayedTime);
    replayed.finish = replayed.end + (change_.without_launches ? 0 : command.finish - command.end);
    if (takes_server) servers.Occupy(replayed.end, index);
    replay_.commands.push_back(replayed);
    replay_.start = std::min(replay_.start, replayed.begin);
    if (replayed.end >= replay_.commands[replay_.last_command].end) replay_.last_command = index;
  }

  const Program& program_;
  const Change& change_;
  Replay& replay_;
  // A single run has nothing to overlap with.
  bool overlaps_;
  std::vector<Servers> servers_;
};

}  // namespace

Change::Change(const Program& program) : scales(program.resources.size(), 1.0) {
  for (const Resource& resource : program.resources) servers.push_back(resource.servers);
}

Replay::Replay(const Program& program, const Change& change)
    : has_launches(!change.without_launches) {
  Replayer(program, change, *this).Run();
}

}  // namespace fabscope::path
