#include "server/analysis/path/verdict.h"

#include <fmt/format.h>

#include "base/text.h"
#include "present/figures.h"
#include "server/catalog/reported.h"

namespace fabscope::path {
namespace {

using enum v1::PathPartKind;

std::string Duration(int64_t ns) { return DurationText(static_cast<double>(ns)); }

// Never rounds a part to all or nothing.
std::string Percent(const Chain& chain, int64_t ns) {
  const double share = ShareOf(chain, ns);
  return share > 99 && share < 99.95 ? fmt::format("{:.1f} %", share)
                                     : fmt::format("{:.0f} %", share);
}

bool HasUnseenWork(const Program& program) {
  return program.writes_registers || program.kernel_starts > program.kernel_runs;
}

std::string WhoOf(const Chain& chain, v1::Bound bound) {
  if (bound == v1::BOUND_TRANSFER) return "transfers";
  if (bound == v1::BOUND_HOST) return "the host";
  const Part* longest = chain.Longest(PATH_PART_KIND_KERNEL);
  const bool stands_alone = longest != nullptr && 10 * longest->ns >= 9 * TimeOf(chain, bound);
  return stands_alone ? KernelPhrase(longest->subject) : "kernels";
}

// Where most of a bound's time goes, if `who` does not say so.
std::string DetailOf(const Chain& chain, v1::Bound bound, std::string_view who) {
  if (bound == v1::BOUND_HOST) {
    const v1::PathPartKind kind =
        std::ranges::max({PATH_PART_KIND_UNTRACED_HOST_WORK, PATH_PART_KIND_HOST_CALL,
                          PATH_PART_KIND_LAUNCH_OVERHEAD},
                         {}, [&](v1::PathPartKind each) { return chain.TimeOf(each); });
    const std::string time = Duration(chain.TimeOf(kind));
    if (kind == PATH_PART_KIND_LAUNCH_OVERHEAD)
      return fmt::format(", of which {} is launch overhead", time);
    if (kind == PATH_PART_KIND_UNTRACED_HOST_WORK)
      return fmt::format(", of which {} lies outside any traced call", time);
    return fmt::format(", of which {} is in calls, led by {}", time, chain.Longest(kind)->subject);
  }
  if (bound == v1::BOUND_KERNEL && who != "kernels") return "";
  const Part& longest =
      *chain.Longest(bound == v1::BOUND_KERNEL ? PATH_PART_KIND_KERNEL : PATH_PART_KIND_TRANSFER);
  return bound == v1::BOUND_KERNEL
             ? fmt::format(", led by {} with {}", longest.subject, Duration(longest.ns))
             : fmt::format(", of which {} is in {}", Duration(longest.ns),
                           longest.subject == "copy" ? "copies" : longest.subject + "s");
}

std::string WhyUnknown(const Program& program, const Chain& chain, v1::Bound first,
                       v1::Bound second, std::string_view whole) {
  if (TimeOf(chain, first) == 0 && chain.TimeOf(PATH_PART_KIND_UNEXPLAINED) == 0)
    return fmt::format("{} takes no time", whole);
  if (program.is_emulated) return "under emulation, the trace's times are those of the emulator";
  if (program.hangs) return "the run hangs, and its trace lacks the work that never ended";
  const int64_t unexplained = chain.TimeOf(PATH_PART_KIND_UNEXPLAINED);
  if (unexplained > TimeOf(chain, first) - TimeOf(chain, second) &&
      10 * unexplained > chain.length) {
    return fmt::format(
        "for {} of {} ({}), {}", Duration(unexplained), whole, Percent(chain, unexplained),
        program.calls.empty() ? "nothing is traced, and the run has no trace of the host's calls"
                              : "the trace does not show what was waited for");
  }
  if (first == v1::BOUND_KERNEL &&
      std::ranges::find(program.resources, chain.Longest(PATH_PART_KIND_KERNEL)->subject,
                        &Resource::name)
          ->is_only_bounded) {
    return "every kernel run was over before the host waited for it, so only a device trace can "
           "show how much of the time is the kernel's";
  }
  if (first == v1::BOUND_HOST && HasUnseenWork(program)) {
    return fmt::format(
        "the host takes {} of {}, but it starts a kernel or graph whose end the trace does not "
        "show, "
        "and may be waiting for that",
        Percent(chain, TimeOf(chain, first)), whole);
  }
  return "";
}

// "a, b and 3 more", of the kernels that `has` takes. Empty if it takes none.
template <typename Has>
std::string KernelsWith(const Program& program, const Has& has) {
  constexpr size_t kNamed = 3;
  std::vector<std::string_view> names;
  for (const Resource& resource : program.resources) {
    if (resource.is_kernel() && has(resource)) names.push_back(resource.name);
  }
  const size_t count = names.size();
  names.resize(std::min(count, kNamed));
  return fmt::format("{}{}", fmt::join(names, ", "),
                     count > kNamed ? fmt::format(" and {} more", count - kNamed) : "");
}

void AddNotesOnKernels(const Program& program, std::vector<std::string>& notes) {
  const auto note = [&](std::string_view text, const auto& has) {
    const std::string kernels = KernelsWith(program, has);
    if (!kernels.empty()) notes.push_back(fmt::format("{}: {}", kernels, text));
  };
  note(
      "no device trace times each run, so a run lasts from its enqueue, or from the end of the one "
      "before, "
      "until the host saw it end. That includes its launch overhead.",
      [](const Resource& kernel) {
        return !kernel.is_timed_by_device && !kernel.counted_overhead;
      });
  note(
      "no device trace times each run, so the launch overhead is the mean by which the runs "
      "outlast the "
      "summary's counters.",
      [](const Resource& kernel) { return kernel.counted_overhead.has_value(); });
  note(
      "the number of compute units is inferred from the times of the runs. Upload the run summary "
      "or the "
      "xclbin to give it.",
      [](const Resource& kernel) { return kernel.are_servers_inferred; });
  note(
      "some runs were over before the host waited for them, so their time is estimated and may be "
      "too long.",
      [](const Resource& kernel) { return kernel.estimated_runs > 0; });
  if (program.overlaps_kernels) {
    notes.emplace_back(
        "Different kernels run at the same time. If streams join them, the path names the one that "
        "ends "
        "last, which may be waiting for another.");
  }
}

}  // namespace

std::string_view TitleOf(v1::PathPartKind kind) {
  switch (kind) {
    case PATH_PART_KIND_KERNEL:
      return "kernel";
    case PATH_PART_KIND_TRANSFER:
      return "transfer";
    case PATH_PART_KIND_LAUNCH_OVERHEAD:
      return "launch overhead";
    case PATH_PART_KIND_HOST_CALL:
      return "host call";
    case PATH_PART_KIND_UNTRACED_HOST_WORK:
      return "untraced host work";
    default:
      return "unexplained";
  }
}

std::string KernelPhrase(std::string_view kernel) {
  if (kernel == kUnknownKernel) return "kernels that the trace does not name";
  if (kernel.starts_with('(') && kernel.ends_with(')'))
    return fmt::format("the {}", kernel.substr(1, kernel.size() - 2));
  return fmt::format("the kernel {}", kernel);
}

int64_t TimeOf(const Chain& chain, v1::Bound bound) {
  if (bound == v1::BOUND_KERNEL) return chain.TimeOf(PATH_PART_KIND_KERNEL);
  if (bound == v1::BOUND_TRANSFER) return chain.TimeOf(PATH_PART_KIND_TRANSFER);
  return chain.TimeOf(PATH_PART_KIND_HOST_CALL) + chain.TimeOf(PATH_PART_KIND_UNTRACED_HOST_WORK) +
         chain.TimeOf(PATH_PART_KIND_LAUNCH_OVERHEAD);
}

double ShareOf(const Chain& chain, int64_t ns) {
  return chain.length > 0 ? 100 * static_cast<double>(ns) / static_cast<double>(chain.length) : 0;
}

bool CanBeTrusted(const Program& program) {
  return !program.is_emulated && !program.hangs && !HasUnseenWork(program);
}

Verdict::Verdict(const Program& program, const Chain& chain, std::string_view whole) {
  std::array ranking = {v1::BOUND_KERNEL, v1::BOUND_TRANSFER, v1::BOUND_HOST};
  std::ranges::stable_sort(ranking, std::greater(),
                           [&](v1::Bound each) { return TimeOf(chain, each); });
  evidence = WhyUnknown(program, chain, ranking[0], ranking[1], whole);
  if (!evidence.empty()) {
    text = fmt::format("What bounds the run is unknown: {}.", evidence);
    return;
  }
  bound = ranking[0];
  who = WhoOf(chain, bound);
  const int64_t time = TimeOf(chain, bound);
  evidence = fmt::format("{} of {} of {} ({}){}", Duration(time), whole, Duration(chain.length),
                         Percent(chain, time), DetailOf(chain, bound, who));
  const int64_t second = TimeOf(chain, ranking[1]);
  const bool has_rival = 2 * second > time;
  if (has_rival)
    evidence += fmt::format("; {} more ({}) goes to {}", Duration(second), Percent(chain, second),
                            WhoOf(chain, ranking[1]));
  if (const int64_t loads = chain.end - chain.start - chain.length; 100 * loads > chain.length)
    evidence +=
        fmt::format(". That leaves out {} of loading xclbins between the work", Duration(loads));
  text = fmt::format("The run is bound {}by {}: {}.", has_rival ? "most " : "", who, evidence);
}

void Verdict::AddRunnerUp(const Profile& profile, const Program& program, Change change,
                          const Chain& chain) {
  if (bound == v1::BOUND_UNKNOWN) return;
  for (size_t i = 0; i < program.resources.size(); ++i) {
    if (bound == (program.resources[i].is_kernel() ? v1::BOUND_KERNEL : v1::BOUND_TRANSFER))
      change.scales[i] = 0;
  }
  change.without_host = bound == v1::BOUND_HOST;
  change.without_launches = bound == v1::BOUND_HOST;
  const Chain rest(profile, program, Replay(program, change));
  const int64_t gain = std::max<int64_t>(chain.length - rest.length, 0);
  const Verdict next(program, rest);
  if (4 * gain > TimeOf(chain, bound) || next.bound == v1::BOUND_UNKNOWN) return;
  const std::string remark =
      fmt::format(". But at most {} can be won there, as it would then be bound by {}",
                  Duration(gain), next.who);
  evidence += remark;
  text.insert(text.size() - 1, remark);
}

std::vector<std::string> NotesOn(const Program& program) {
  std::vector<std::string> notes;
  if (program.is_emulated)
    notes.emplace_back(
        "The run is emulated, so these times say nothing about the design on a card.");
  if (program.has_lost_spans)
    notes.emplace_back(
        "The host's trace lost spans, so the path may miss some work; `fabscope show` says why.");
  if (HasUnseenWork(program)) {
    notes.emplace_back(
        "The host starts a kernel or graph whose end the trace does not show. Time that it spends "
        "waiting "
        "for that counts as the host's.");
  }
  AddNotesOnKernels(program, notes);
  if (program.calls.empty()) {
    notes.emplace_back(
        "The host's calls are not traced, so each command is taken to follow the last that ended "
        "before it.");
  } else if (!program.is_opencl) {
    notes.emplace_back(
        "Which run a wait is for is inferred: runs are taken to be awaited in the order of their "
        "starts.");
  } else {
    notes.push_back(fmt::format(
        "Which call gave each command, and what each wait was for, is inferred from their order "
        "and times.{}",
        program.declares_needs
            ? ""
            : " So is the order of the commands, as the trace declares no dependencies."));
  }
  if (program.threads > 1) {
    notes.push_back(
        fmt::format("Calls overlap, so the host has {} or more threads. The trace does not name "
                    "them, so which call "
                    "follows which is a guess.",
                    program.threads));
  }
  if (program.untraced_waits > 0) {
    notes.push_back(
        fmt::format("In {} the host made its next call just after a command ended, so it is taken "
                    "to have polled or "
                    "slept until then.",
                    Counted(program.untraced_waits, "pause")));
  }
  return notes;
}

}  // namespace fabscope::path
