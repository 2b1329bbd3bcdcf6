#include "server/analysis/path/chain.h"

namespace fabscope::path {
namespace {

using enum v1::PathPartKind;

// A moment of the replay that the path passes through.
struct Moment {
  enum Kind : uint8_t { kNowhere, kCallStart, kCallEnd, kCommandEnd, kCommandFinish };

  Kind kind = kNowhere;
  Index index = kNone;
};

class Walker {
 public:
  Walker(const Program& program, const Replay& replay, bool counts_loads,
         const std::function<void(const Step&)>& visit)
      : program_(program), replay_(replay), counts_loads_(counts_loads), visit_(visit) {}

  void Walk(int64_t start, int64_t end) {
    const int64_t last_work = replay_.commands[replay_.last_command].end;
    if (end > last_work) {
      Clip(std::max(start, last_work), end);
      const Index last_call = static_cast<Index>(replay_.calls.size()) - 1;
      if (last_call != kNone) {
        AddHostTime(replay_.calls[last_call].end, end, program_.calls[last_call].end,
                    program_.calls[last_call].track);
        WalkFrom({Moment::kCallEnd, last_call});
      }
      AddRest();
    }
    Clip(start, std::min(end, last_work));
    WalkFrom({Moment::kCommandEnd, replay_.last_command});
    AddRest();
  }

  // By kind, and then by subject, counting from kNone.
  const std::array<std::vector<int64_t>, v1::PathPartKind_ARRAYSIZE>& sums() const { return sums_; }

 private:
  void Clip(int64_t start, int64_t end) {
    start_ = start;
    reached_ = end;
  }

  void WalkFrom(Moment moment) {
    while (moment.kind != Moment::kNowhere && reached_ > start_) {
      if (moment.kind == Moment::kCallStart) {
        moment = BeforeCall(moment.index);
      } else if (moment.kind == Moment::kCallEnd) {
        moment = ThroughCall(moment.index);
      } else {
        moment = ThroughCommand(moment.index);
      }
    }
  }

  // Each step lasts from `from` to where the walk has got, so the steps leave no hole.
  void Add(int64_t from, v1::PathPartKind kind, Index subject, TrackId track) {
    const Step step{std::max(from, start_), reached_, kind, subject, track};
    if (step.length() <= 0) return;
    reached_ = step.start;
    std::vector<int64_t>& sums = sums_[kind];
    if (std::ssize(sums) <= subject + 1) sums.resize(subject + 2);
    sums[subject + 1] += step.length();
    if (visit_) visit_(step);
  }

  void AddRest() {
    Add(start_, PATH_PART_KIND_UNEXPLAINED, kNone,
        program_.commands[replay_.last_command].host_track);
  }

  // The host's time between two calls, which began at `measured_from` in the measured run.
  void AddHostTime(int64_t from, int64_t to, int64_t measured_from, TrackId track) {
    if (from >= reached_) return;
    const int64_t shift = from - measured_from;
    const std::vector<MinorCall>& calls = program_.minor_calls;
    auto call =
        std::ranges::lower_bound(calls, std::min(to, reached_) - shift, {}, &MinorCall::start);
    while (call != calls.begin() && std::prev(call)->end > measured_from && reached_ > start_) {
      --call;
      Add(call->end + shift, PATH_PART_KIND_UNTRACED_HOST_WORK, kNone, track);
      Add(std::max(call->start + shift, from), PATH_PART_KIND_HOST_CALL, call->name, call->track);
    }
    Add(from, PATH_PART_KIND_UNTRACED_HOST_WORK, kNone, track);
  }

  Moment BeforeCall(Index index) {
    const HostCall& call = program_.calls[index];
    const ReplayedCall& replayed = replay_.calls[index];
    const auto add_host_time_from = [&](int64_t from) {
      AddHostTime(from, replayed.start, call.start - (replayed.start - from), call.track);
    };
    if (replayed.starts_after != kNone) {
      add_host_time_from(replay_.commands[replayed.starts_after].finish);
      return {Moment::kCommandFinish, replayed.starts_after};
    }
    if (call.previous == kNone) {
      add_host_time_from(start_);
      return {};
    }
    const ReplayedCall& previous = replay_.calls[call.previous];
    add_host_time_from(call.forks ? previous.start : previous.end);
    return {call.forks ? Moment::kCallStart : Moment::kCallEnd, call.previous};
  }

  Moment ThroughCall(Index index) {
    const HostCall& call = program_.calls[index];
    const ReplayedCall& replayed = replay_.calls[index];
    const bool was_blocked = replayed.ends_after != kNone;
    const int64_t from =
        was_blocked ? replay_.commands[replayed.ends_after].finish : replayed.start;
    if (call.kind == CallKind::kLoadsDesign && !counts_loads_) {
      reached_ = std::min(reached_, from);
    } else if (call.is_wait() && replayed.end - from > kLongestLagNs) {
      Add(from, PATH_PART_KIND_UNEXPLAINED, kNone, call.track);
    } else if (call.kind == CallKind::kMovesData && !was_blocked &&
               !program_.awaited[index].empty()) {
      // Overlapped, it still takes the host's thread.
      const Command& transfer = program_.commands[program_.awaited[index].front()];
      Add(from, PATH_PART_KIND_TRANSFER, transfer.resource, transfer.track);
    } else {
      Add(from, PATH_PART_KIND_HOST_CALL, call.name, call.track);
    }
    return was_blocked ? Moment{Moment::kCommandFinish, replayed.ends_after}
                       : Moment{Moment::kCallStart, index};
  }

  void AddLag(int64_t from, int64_t to, const Command& command, bool is_known) {
    const bool is_overhead = is_known && to - from <= kLongestLagNs;
    Add(from, is_overhead ? PATH_PART_KIND_LAUNCH_OVERHEAD : PATH_PART_KIND_UNEXPLAINED,
        is_overhead ? command.resource : kNone, command.host_track);
  }

  Moment ThroughCommand(Index index) {
    const Command& command = program_.commands[index];
    const ReplayedCommand& replayed = replay_.commands[index];
    const Resource& resource = program_.resources[command.resource];
    AddLag(replayed.end, replayed.finish, command, /*is_known=*/true);
    const int64_t overhead = replay_.has_launches ? resource.counted_overhead.value_or(0) : 0;
    Add(replayed.begin + overhead,
        resource.is_kernel() ? PATH_PART_KIND_KERNEL : PATH_PART_KIND_TRANSFER, command.resource,
        command.track);
    Add(replayed.begin, PATH_PART_KIND_LAUNCH_OVERHEAD, command.resource, command.host_track);
    if (replayed.cause == ReplayedCommand::kNothing) return {};
    if (replayed.cause == ReplayedCommand::kCall) return BackToCall(command, replayed.begin);
    const bool is_need = replayed.cause == ReplayedCommand::kNeed;
    const ReplayedCommand& before = replay_.commands[replayed.after];
    // Without the call, only a run that was already queued shows that the host was not the cause.
    const bool was_queued = command.submit < command.server_free;
    AddLag(is_need ? before.finish : before.end, replayed.begin, command,
           command.call != kNone || was_queued);
    return {is_need ? Moment::kCommandFinish : Moment::kCommandEnd, replayed.after};
  }

  // A call can take long to give its command, as when it first allocates a buffer.
  Moment BackToCall(const Command& command, int64_t begin) {
    const HostCall& call = program_.calls[command.call];
    const int64_t start = replay_.calls[command.call].start;
    const int64_t in_call =
        begin - start > kLongestLagNs ? std::min(call.end, command.submit) - call.start : 0;
    AddLag(start + in_call, begin, command, /*is_known=*/true);
    Add(start, PATH_PART_KIND_HOST_CALL, call.name, call.track);
    return {Moment::kCallStart, command.call};
  }

  const Program& program_;
  const Replay& replay_;
  bool counts_loads_;
  const std::function<void(const Step&)>& visit_;
  std::array<std::vector<int64_t>, v1::PathPartKind_ARRAYSIZE> sums_;
  int64_t start_ = 0;
  int64_t reached_ = 0;
};

}  // namespace

std::string SubjectOf(const Profile& profile, const Program& program, v1::PathPartKind kind,
                      Index subject) {
  if (subject == kNone) return "";
  return kind == PATH_PART_KIND_HOST_CALL ? profile.names(subject)
                                          : program.resources[subject].name;
}

Chain::Chain(const Profile& profile, const Program& program, const Replay& replay, Bounds bounds,
             const std::function<void(const Step&)>& visit)
    : start(bounds.start.value_or(replay.start)),
      end(bounds.end.value_or(replay.commands[replay.last_command].end)) {
  Walker walker(program, replay, /*counts_loads=*/bounds.start || bounds.end, visit);
  walker.Walk(start, end);
  for (int number = 0; number < v1::PathPartKind_ARRAYSIZE; ++number) {
    const auto kind = static_cast<v1::PathPartKind>(number);
    const std::vector<int64_t>& sums = walker.sums()[kind];
    for (Index place = 0; place < std::ssize(sums); ++place) {
      if (sums[place] > 0)
        parts.push_back({kind, SubjectOf(profile, program, kind, place - 1), sums[place]});
      length += sums[place];
    }
  }
  std::ranges::stable_sort(parts, std::greater(), &Part::ns);
}

int64_t Chain::TimeOf(v1::PathPartKind kind) const {
  int64_t ns = 0;
  for (const Part& part : parts) ns += part.kind == kind ? part.ns : 0;
  return ns;
}

int64_t Chain::TimeOf(v1::PathPartKind kind, std::string_view subject) const {
  const auto found = std::ranges::find_if(
      parts, [&](const Part& part) { return part.kind == kind && part.subject == subject; });
  return found == parts.end() ? 0 : found->ns;
}

const Part* Chain::Longest(v1::PathPartKind kind) const {
  const auto found = std::ranges::find(parts, kind, &Part::kind);
  return found == parts.end() ? nullptr : &*found;
}

}  // namespace fabscope::path
