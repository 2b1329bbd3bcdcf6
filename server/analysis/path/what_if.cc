// Turns a what-if into a change of the program, and its replay into an answer.
#include <fmt/format.h>

#include "base/status.h"
#include "base/text.h"
#include "present/figures.h"
#include "server/analysis/path/report.h"
#include "server/analysis/path/verdict.h"
#include "server/catalog/reported.h"
#include "server/model/clock.h"

namespace fabscope::path {
namespace {

constexpr double kMostFactor = 1e6;
constexpr int kMostUnits = 4096;
constexpr std::array kCurveSpeedUps = {1.0, 1.25, 1.5,  2.0,  3.0,  4.0,
                                       6.0, 8.0,  16.0, 32.0, 64.0, 128.0};

absl::Status CheckFactor(double factor) {
  if (factor >= 1 / kMostFactor && factor <= kMostFactor) return absl::OkStatus();
  return Fail(
      v1::ERROR_REASON_BAD_REQUEST,
      "a speed-up is a factor from 0.000001 to 1000000: 2 is twice as fast, and 0.5 half as fast");
}

// The resources that a name stands for.
absl::StatusOr<std::vector<Index>> KernelsNamed(const Program& program, const std::string& name) {
  std::vector<Index> found;
  std::vector<std::string_view> names;
  for (Index i = 0; i < std::ssize(program.resources); ++i) {
    const Resource& resource = program.resources[i];
    if (!resource.is_kernel()) continue;
    if (resource.name == name) return std::vector{i};
    if (name == "*" || EqualsIgnoringCase(resource.name, name)) found.push_back(i);
    names.push_back(resource.name);
  }
  if (!found.empty()) return found;
  if (names.empty())
    return Fail(v1::ERROR_REASON_NOT_FOUND,
                "the trace shows no run of any kernel, so there is none to change");
  const bool has_unnamed = std::ranges::count(names, kUnknownKernel) > 0;
  constexpr size_t kListed = 20;
  names.resize(std::min(names.size(), kListed));
  return Fail(
      v1::ERROR_REASON_NOT_FOUND,
      "the trace shows no run of a kernel '{}', only of {}; '*' stands for all{}", Excerpt(name),
      fmt::join(names, ", "),
      has_unnamed
          ? ". The native API does not name the kernel that it starts, but a device trace does"
          : "");
}

absl::StatusOr<Change> ChangeOf(const Program& program, const v1::GetWhatIfRequest& request) {
  Change change(program);
  change.overlap = request.overlap();
  for (const auto& [name, factor] : request.speed_ups()) {
    RETURN_IF_ERROR(CheckFactor(factor));
    ASSIGN_OR_RETURN(const std::vector<Index> kernels, KernelsNamed(program, name));
    for (const Index kernel : kernels) change.scales[kernel] /= factor;
  }
  // `*` sorts first, so that a kernel's own entry overrides it.
  for (const auto& [name, count] : std::map(request.units().begin(), request.units().end())) {
    if (count < 1 || count > kMostUnits)
      return Fail(v1::ERROR_REASON_BAD_REQUEST, "a kernel has from 1 to {} compute units",
                  kMostUnits);
    ASSIGN_OR_RETURN(const std::vector<Index> kernels, KernelsNamed(program, name));
    for (const Index kernel : kernels) change.servers[kernel] = count;
  }
  if (!request.has_transfer_speed_up()) return change;
  RETURN_IF_ERROR(CheckFactor(request.transfer_speed_up()));
  for (size_t i = 0; i < program.resources.size(); ++i) {
    if (!program.resources[i].is_kernel()) change.scales[i] /= request.transfer_speed_up();
  }
  return change;
}

std::vector<std::string> AssumptionsOf(const Program& program, const Change& change) {
  bool speeds_kernel = false;
  bool speeds_transfers = false;
  bool slows = false;
  std::vector<std::string> assumptions = {
      "The host's own work and the launch overhead take as long as they did."};
  for (size_t i = 0; i < program.resources.size(); ++i) {
    const Resource& resource = program.resources[i];
    if (change.scales[i] != 1) (resource.is_kernel() ? speeds_kernel : speeds_transfers) = true;
    slows = slows || change.scales[i] > 1 || change.servers[i] < resource.servers;
    if (change.servers[i] == resource.servers) continue;
    assumptions.push_back(fmt::format(
        "{} goes from {} to {}, each as fast as now, and any run can take any unit.{}",
        resource.name, Counted(resource.servers, "compute unit"), change.servers[i],
        change.servers[i] > resource.servers ? " Units that share a memory may contend for it and "
                                               "each be slower, which can undo the whole gain."
                                             : " If the units contend for a memory now, fewer may "
                                               "each be faster, which can undo the whole loss."));
  }
  if (speeds_kernel)
    assumptions.emplace_back(
        "Every run of a kernel changes by the same factor, so its memory and streams must keep "
        "up.");
  if (speeds_transfers) {
    assumptions.emplace_back(
        "The whole time of every transfer changes by the factor, although a small one is mostly "
        "fixed cost.");
  }
  if (change.overlap) {
    assumptions.emplace_back(
        program.kernel_runs < 2
            ? "Overlapping changes nothing, as that takes at least two kernel runs."
            : "With overlap, the host enqueues ahead with enough sets of buffers, so its own work "
              "overlaps too. "
              "No run may need the result of an earlier round. Two sets of buffers may win less.");
  }
  if (slows && program.idle_waits > 0) {
    assumptions.push_back(
        fmt::format("In {} the work was already done, so the trace does not show which commands "
                    "would hold them up.",
                    Counted(program.idle_waits, "wait")));
  }
  std::ranges::move(NotesOn(program), std::back_inserter(assumptions));
  return assumptions;
}

std::string PredictionText(const Chain& measured, const Chain& predicted, const Verdict& then) {
  const auto text = [](int64_t ns) { return DurationText(static_cast<double>(ns)); };
  const int64_t gain = measured.length - predicted.length;
  const double share = ShareOf(measured, std::abs(gain));
  const std::string first =
      share < 0.05 ? fmt::format("The active window would stay at {}.", text(measured.length))
                   : fmt::format("The active window would take {} instead of {}: {} {} ({} %).",
                                 text(predicted.length), text(measured.length),
                                 text(std::abs(gain)), gain > 0 ? "less" : "more", Rounded(share));
  if (then.bound == v1::BOUND_UNKNOWN)
    return fmt::format(
        "{} That is not to be relied on, and what would bound the run is unknown: {}.", first,
        then.evidence);
  return fmt::format("{} The run would be bound by {}: {}.", first, then.who, then.evidence);
}

v1::Table BothPaths(const Chain& measured, const Chain& predicted) {
  v1::Table table = MakeTable(
      "critical_path", "Critical path", v1::SOURCE_TRACE,
      {{"part", "Part"}, {"measured_ms", "Measured", "ms"}, {"predicted_ms", "Predicted", "ms"}});
  for (const v1::PathPartKind kind : kPartKinds) {
    const auto before = static_cast<double>(measured.TimeOf(kind));
    const auto after = static_cast<double>(predicted.TimeOf(kind));
    if (before + after > 0 || kind != v1::PATH_PART_KIND_UNEXPLAINED)
      AddRow(table, {TitleOf(kind), before / kNsPerMs, after / kNsPerMs});
  }
  return table;
}

void AddKernels(const Program& program, const Chain& measured, v1::WhatIf& answer) {
  std::map<std::string, int64_t> times;
  for (const Part& part : measured.parts) {
    if (part.kind == v1::PATH_PART_KIND_KERNEL) times[std::string(part.subject)] = part.ns;
  }
  std::vector<Resource> kernels = program.resources;
  std::erase_if(kernels, std::not_fn(&Resource::is_kernel));
  std::ranges::stable_sort(kernels, std::greater(),
                           [&](const Resource& kernel) { return times[kernel.name]; });
  for (const Resource& kernel : kernels) {
    v1::TracedKernel& listed = *answer.add_kernels();
    listed.set_name(kernel.name);
    listed.set_units(kernel.servers);
  }
}

absl::Status AddCurve(const Profile& profile, const Program& program, Change change,
                      const std::string& name, v1::WhatIf& answer) {
  ASSIGN_OR_RETURN(const std::vector<Index> kernels, KernelsNamed(program, name));
  const auto window_ms = [&](double scale) {
    for (const Index kernel : kernels) change.scales[kernel] = scale;
    return static_cast<double>(Chain(profile, program, Replay(program, change)).length) / kNsPerMs;
  };
  for (const double speed_up : kCurveSpeedUps) {
    v1::CurvePoint& point = *answer.add_curve();
    point.set_speed_up(speed_up);
    point.set_predicted_ms(window_ms(1 / speed_up));
  }
  const double first_ms = answer.curve(0).predicted_ms();
  const double most_gain = first_ms - window_ms(0);
  const std::string who =
      name == "*" ? "the kernels" : KernelPhrase(program.resources[kernels.front()].name);
  const auto flat = std::ranges::find_if(answer.curve(), [&](const v1::CurvePoint& point) {
    return first_ms - point.predicted_ms() >= 0.9 * most_gain;
  });
  std::string text = fmt::format("No speed-up of {} can win more than {}", who,
                                 DurationText(most_gain * kNsPerMs));
  if (most_gain < first_ms / 100) {
    text = fmt::format("No speed-up of {} can win as much as 1 %", who);
  } else if (flat != answer.curve().end()) {
    text += fmt::format(", and {} times as fast wins nine tenths of that", flat->speed_up());
  }
  answer.set_curve_text(text + ".");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::WhatIf> Predict(const TraceReader& reader, const Tables& traced,
                                   const v1::GetWhatIfRequest& request, const Limits& limits) {
  const Profile& profile = reader.profile();
  if (!HasCommands(profile)) {
    return Fail(v1::ERROR_REASON_NO_DATA,
                "a what-if replays a trace of kernel runs or transfers, and the run has none. {}",
                AdviceWithoutCommands(profile));
  }
  ASSIGN_OR_RETURN(const Program program, ReadProgram(reader, traced, limits));
  ASSIGN_OR_RETURN(const Change change, ChangeOf(program, request));
  const Chain measured(profile, program, Replay(program, Change(program)));
  const Chain predicted(profile, program, Replay(program, change));
  Verdict then(program, predicted);
  then.AddRunnerUp(profile, program, change, predicted);

  v1::WhatIf answer;
  answer.set_measured_ms(static_cast<double>(measured.length) / kNsPerMs);
  answer.set_predicted_ms(static_cast<double>(predicted.length) / kNsPerMs);
  answer.set_bound_by(then.bound);
  answer.set_text(PredictionText(measured, predicted, then));
  for (std::string& assumption : AssumptionsOf(program, change))
    answer.add_assumptions(std::move(assumption));
  *answer.add_tables() = BothPaths(measured, predicted);
  AddKernels(program, measured, answer);
  if (!request.curve_kernel().empty())
    RETURN_IF_ERROR(AddCurve(profile, program, change, request.curve_kernel(), answer));
  return answer;
}

}  // namespace fabscope::path
