// All that a rule may look at.
#pragma once

#include <functional>

#include "fabscope/v1/stall.pb.h"
#include "server/analysis/guidance/activity.h"
#include "server/analysis/path/verdict.h"
#include "server/analysis/summary/device_figures.h"
#include "server/analysis/trace/core_work.h"
#include "server/catalog/reported.h"

namespace fabscope::guidance {

// Where the timeline shows something.
struct Spot {
  v1::Window window;
  std::optional<TrackId> track;
};

struct CriticalPath {
  CriticalPath(const Profile& profile, path::Program read);

  path::Program program;
  // Of each kind and subject, the step that best shows it.
  std::map<std::pair<v1::PathPartKind, path::Index>, path::Step> longest_steps;
  path::Chain chain;
  path::Verdict verdict;
};

struct Facts {
  // Both arguments must outlive the facts.
  static absl::StatusOr<Facts> Of(const TraceReader& reader, const Tables& traced,
                                  const Limits& limits);

  std::vector<Parameter> Parameters(std::string_view key) const {
    return ParametersNamed(profile, key);
  }
  // Added up over its rows; nothing without any. `part`, if given, must be in their element.
  std::optional<double> ParameterSum(std::string_view key, std::string_view part = "") const;

  bool is_emulated() const;
  // The host shares its memory with the device, so there is no PCIe link.
  bool is_embedded() const;

  // Nothing if the files cannot tell.
  std::optional<double> EnqueuesOf(const std::string& kernel) const;
  // Of all kernels together.
  double CountAllUnits() const;
  // The name of a unit, port or bank, after its device's if the run has several.
  std::string SubjectOf(std::string_view device_name, std::string_view name) const;
  // Null if it has no figures.
  const UnitFigures* FindUnit(std::string_view name) const;

  // Empty if the files do not say.
  std::string KernelOfUnit(std::string_view name) const;

  // The longest span of the tracks that `wanted` takes.
  std::optional<Spot> LongestSpan(const std::function<bool(const v1::Track&)>& wanted) const;
  Spot SpotOf(Stretch stretch, std::optional<TrackId> track = std::nullopt) const;

  const Profile& profile;
  const Tables& traced;
  DeviceFigures device;
  Activity activity;
  // Of a run with a trace of kernel runs or transfers, or else why it has none.
  absl::StatusOr<CriticalPath> critical = absl::UnknownError("not sought");
  // Of a run with an AI Engine.
  std::optional<v1::Diagnosis> diagnosis;
  std::vector<std::pair<Core, CoreWork>> cores;
  std::map<std::string, double> units_of_kernel;
  // By kernel, if the run counts them.
  std::optional<std::map<std::string, double>> enqueues;
  // Then a kernel without counted enqueues may have run all the same.
  bool has_unnamed_starts = false;
};

}  // namespace fabscope::guidance
