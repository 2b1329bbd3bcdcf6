// What a rule is. To add one, put it in the list of its subject's file, and explain it in
// docs/reference/rules.md under a heading of its id.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fabscope/v1/guidance.pb.h"
#include "present/captures.h"
#include "server/analysis/guidance/facts.h"

namespace fabscope::guidance {

// A rule's figure for one subject. The threshold is the project's, so a rule does not judge.
struct Observation {
  std::string subject;
  // Nothing if there is no data, and then `detail` says why.
  std::optional<double> actual;
  std::string detail;
  // If not empty, the rule is met whatever the figure, for this reason.
  std::string excuse;
  // These two count only if it is not met. A replay narrows the gain to what the run allows.
  std::optional<double> max_gain_ms;
  std::optional<Spot> spot;
  // The most that can be asked of this subject.
  double highest_threshold = HUGE_VAL;
  // In place of the rule's, where that would not suit this run.
  std::string fix;
  // What the rule's remedy applies to, where that is known. A unit stands for its kernel.
  std::string unit;
  std::string kernel;
  v1::Activity direction = v1::ACTIVITY_UNSPECIFIED;
};

using Observations = std::vector<Observation>;

// What a fix changes. It decides how the gain is replayed, and which results make one item.
enum class Remedy : uint8_t {
  kOther,
  kFasterKernel,
  kFurtherUnit,
  kFreerStream,
  kFasterTransfers,
  kOverlap,
  kBusierUnits,
  kFasterHost,
  kFewerLaunches,
};

struct Rule {
  std::string_view id;
  std::string_view title;
  std::string_view unit;
  v1::Operator met_if;
  double threshold;
  std::string_view fix;
  // Why there is no data, when there are no observations.
  std::string_view lacking;
  // What would give it data, if a setting can.
  std::optional<Capture> needs;
  Observations (*observe)(const Facts& facts);
  Remedy remedy = Remedy::kOther;
};

std::span<const Rule> ArrayRules();
std::span<const Rule> BoundRules();
std::span<const Rule> BuildRules();
std::span<const Rule> CaptureRules();
std::span<const Rule> ComputeRules();
std::span<const Rule> HostRules();
std::span<const Rule> MemoryRules();
std::span<const Rule> SettingRules();
std::span<const Rule> StallRules();

inline constexpr std::string_view kLacksOpenClSummary =
    "Only the summary of an OpenCL program has this.";

}  // namespace fabscope::guidance
