// What a chain means, in words.
#pragma once

#include "server/analysis/path/chain.h"

namespace fabscope::path {

inline constexpr std::array kPartKinds = {v1::PATH_PART_KIND_KERNEL,
                                          v1::PATH_PART_KIND_TRANSFER,
                                          v1::PATH_PART_KIND_LAUNCH_OVERHEAD,
                                          v1::PATH_PART_KIND_HOST_CALL,
                                          v1::PATH_PART_KIND_UNTRACED_HOST_WORK,
                                          v1::PATH_PART_KIND_UNEXPLAINED};

// Such as "launch overhead".
std::string_view TitleOf(v1::PathPartKind kind);

// "the kernel vadd", or what stands for it where the trace names none.
std::string KernelPhrase(std::string_view kernel);

// The time of a kernel, transfer or host bound.
int64_t TimeOf(const Chain& chain, v1::Bound bound);
double ShareOf(const Chain& chain, int64_t ns);

// Whether the trace shows all that the device did, in real time.
bool CanBeTrusted(const Program& program);

struct Verdict {
  // `whole` is what the chain is the length of, such as "the active window".
  Verdict(const Program& program, const Chain& chain, std::string_view whole = "the active window");

  // Says so if another chain is nearly as long, since the bound's share then promises too much.
  // `chain` is the whole one of the program with `change`.
  void AddRunnerUp(const Profile& profile, const Program& program, Change change,
                   const Chain& chain);

  v1::Bound bound = v1::BOUND_UNKNOWN;
  // Such as "the kernel vadd" or "transfers". Empty if the bound is unknown.
  std::string who;
  // The figures behind it, or why it is unknown.
  std::string evidence;
  // Both in one sentence.
  std::string text;
};

// What the path rests on that the trace does not say.
std::vector<std::string> NotesOn(const Program& program);

}  // namespace fabscope::path
