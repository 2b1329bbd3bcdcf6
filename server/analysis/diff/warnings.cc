#include "server/analysis/diff/warnings.h"

#include <set>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "base/enum_words.h"
#include "base/text.h"
#include "present/figures.h"
#include "server/model/clock.h"

namespace fabscope::diff {
namespace {

std::string TargetOf(const DiffPlan& plan, Side side) {
  return PhraseOf(plan.profile(side).environment().target());
}

bool IsEmulation(v1::Target target) {
  return target == v1::TARGET_HARDWARE_EMULATION || target == v1::TARGET_SOFTWARE_EMULATION;
}

// "a, b, c and 4 more".
template <typename Texts>
std::string Listed(const Texts& texts) {
  constexpr ptrdiff_t kShown = 4;
  const ptrdiff_t shown = std::min(std::ssize(texts), kShown);
  return fmt::format(
      "{}{}", fmt::join(texts.begin(), std::next(texts.begin(), shown), ", "),
      std::ssize(texts) > shown ? fmt::format(" and {} more", std::ssize(texts) - shown) : "");
}

void WarnOfCapture(const DiffPlan& plan, Side side, v1::Diff& diff) {
  const Profile& profile = plan.profile(side);
  std::set<std::string_view> losses;
  for (const v1::Track& track : profile.tracks()) {
    if (plan.has_traces && !track.loss().empty()) losses.insert(track.loss());
  }
  if (!losses.empty()) {
    diff.add_warnings(
        fmt::format("The {}'s capture is incomplete ({}), so what it lost shows as a difference.",
                    NameOf(side), Listed(losses)));
  }
  for (const stored::v1::CallProfile& calls : profile.call_profiles()) {
    for (const std::string& caveat : calls.about().caveats())
      diff.add_warnings(fmt::format("In the {}'s function profile: {}", NameOf(side), caveat));
  }
  if (profile.environment().has_delay()) {
    diff.add_warnings(fmt::format("The {}'s capture is delayed: it starts {}.", NameOf(side),
                                  TriggerText(profile.environment().delay())));
  }
  if (profile.chunks().empty() && !plan.profile(OtherSide(side)).chunks().empty()) {
    diff.add_warnings(
        fmt::format("The {} has no trace, so only the summaries are compared.", NameOf(side)));
  }
  std::set<std::string_view> of_other;
  std::set<std::string_view> own;
  for (const TrackGroup& group : plan.groups) {
    if (!group.tracks[side].empty() && !group.untraced_in) own.insert(group.kind);
    if (!group.tracks[OtherSide(side)].empty()) of_other.insert(group.kind);
  }
  std::erase_if(own, [&](std::string_view kind) { return of_other.contains(kind); });
  if (!own.empty()) {
    diff.add_warnings(
        fmt::format("Only the {} has spans of these kinds, which all count as {}: {}. Check that "
                    "both runs were traced alike.",
                    NameOf(side), side == kBase ? "removed" : "added", Listed(own)));
  }
  std::vector<std::string_view> untraced;
  for (const TrackGroup& group : plan.groups) {
    if (group.untraced_in == side) untraced.push_back(group.label);
  }
  if (!untraced.empty()) {
    diff.add_warnings(
        fmt::format("The {} did not trace these events, so they are not compared: {}.",
                    NameOf(side), Listed(untraced)));
  }
  const auto wrong_rate = std::ranges::find_if(profile.clocks(), HasWrongRate);
  const auto& others = plan.profile(OtherSide(side)).clocks();
  if (wrong_rate != profile.clocks().end() && std::ranges::none_of(others, HasWrongRate) &&
      std::ranges::count(others, v1::CLOCK_KIND_DEVICE, &v1::Clock::kind) > 0) {
    diff.add_warnings(
        fmt::format("Only the {}'s device clock ran at a wrong rate: its traced times are "
                    "multiplied by {:.3f}, and its reported ones are not.",
                    NameOf(side), wrong_rate->correction().rate()));
  }
}

void WarnOfKernels(const Vocabulary& vocabulary, v1::Diff& diff) {
  for (const v1::KernelMatch& kernel : vocabulary.renamed_kernels()) {
    if (!kernel.assumed()) continue;
    diff.add_warnings(
        fmt::format("{0} is assumed to be {1} renamed, as no other kernel is left. --map {1}={0} "
                    "confirms it, and --map {1}={1} denies it.",
                    kernel.candidate(), kernel.base()));
  }
  if (vocabulary.lone_kernels(kBase).empty() || vocabulary.lone_kernels(kCandidate).empty()) return;
  diff.add_warnings(fmt::format(
      "Only the base runs {}, and only the candidate {}. If a kernel was renamed, say so with "
      "--map OLD=NEW.",
      Listed(vocabulary.lone_kernels(kBase)), Listed(vocabulary.lone_kernels(kCandidate))));
}

}  // namespace

bool CanCompareTimes(const DiffPlan& plan) {
  const bool any_modelled = std::ranges::any_of(kSides, [&plan](Side side) {
    const v1::Target target = plan.profile(side).environment().target();
    return target != v1::TARGET_UNSPECIFIED && target != v1::TARGET_HARDWARE;
  });
  return !any_modelled || TargetOf(plan, kBase) == TargetOf(plan, kCandidate);
}

std::string WhyIncomparable(const DiffPlan& plan) {
  const Both<std::string> targets = {TargetOf(plan, kBase), TargetOf(plan, kCandidate)};
  if (!CanCompareTimes(plan)) {
    const auto where = [&](Side side) {
      return targets[side].empty() ? "an unknown target" : targets[side];
    };
    return fmt::format(
        "The base ran on {} and the candidate on {}, so their times cannot be compared; counts "
        "can.",
        where(kBase), where(kCandidate));
  }
  for (const Side side : kSides) {
    if (plan.profile(side).aborted()) {
      return fmt::format(
          "The {} did not finish, so its capture is incomplete and no difference can be trusted.",
          NameOf(side));
    }
  }
  return "";
}

void AddWarnings(const DiffPlan& plan, v1::Diff& diff) {
  if (const std::string reason = WhyIncomparable(plan); !reason.empty()) {
    diff.add_warnings(reason);
  } else if (IsEmulation(plan.profile(kBase).environment().target())) {
    diff.add_warnings(
        "Both runs are emulated, so the host's times measure the emulator and not the design.");
  }
  for (const Side side : kSides) WarnOfCapture(plan, side, diff);
  const Both<double> mhz = {plan.profile(kBase).array().clock_mhz(),
                            plan.profile(kCandidate).array().clock_mhz()};
  if (std::ranges::min(mhz) > 0 && mhz[kBase] != mhz[kCandidate]) {
    diff.add_warnings(
        fmt::format("The AI Engine ran at {} MHz in the base and at {} MHz in the candidate, so "
                    "equal cycles are not equal times.",
                    mhz[kBase], mhz[kCandidate]));
  }
  WarnOfKernels(plan.vocabulary, diff);
  const auto approximate =
      std::ranges::count_if(diff.track_matches(), &v1::TrackMatch::approximate);
  if (approximate > 0) {
    diff.add_warnings(
        fmt::format("On {} the runs differ too much for a minimal alignment, so a quicker one was "
                    "used, which may show more spans as added and removed.",
                    Counted(approximate, "track")));
  }
}

}  // namespace fabscope::diff
