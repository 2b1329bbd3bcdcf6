// Rules on how well the compute units are kept busy.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "present/figures.h"
#include "server/analysis/guidance/rule.h"
#include "server/catalog/xrt.h"
#include "server/model/clock.h"

namespace fabscope::guidance {
namespace {

constexpr std::string_view kLacksUnitCounters = "No run of a compute unit was counted.";
constexpr std::string_view kLacksEnqueues = "No trace shows the enqueues of a kernel by its name.";

// Those have worked, even if their own monitor counted no call.
std::set<std::string_view> UnitsThatMovedData(const Facts& facts) {
  std::set<std::string_view> units;
  for (const TransferFigures& port : facts.device.ports)
    units.insert(Split(port.port, '/').front());
  for (const RowView row : RowsOf(facts.profile.reported_tables(), table_id::kStreams)) {
    if (row.Number(column_id::kTransfers).value_or(0) <= 0) continue;
    units.insert(Split(row.Text(column_id::kSourcePort), '/').front());
    units.insert(Split(row.Text(column_id::kTargetPort), '/').front());
  }
  return units;
}

// A unit without figures was either never called, or has no monitor.
Observations ObserveUnitCalls(const Facts& facts) {
  Observations all;
  std::set<std::string_view> judged = {kArrayUnit};
  for (const UnitFigures& unit : facts.device.units) {
    judged.insert(unit.name);
    all.push_back({facts.SubjectOf(unit.device, unit.name), unit.calls});
  }
  for (const auto& [element, value] : facts.Parameters("CU_CALLS")) {
    const std::vector<std::string_view> parts = Split(element, '|');
    const std::optional<double> calls = ParseDouble(value);
    if (calls > 0 && judged.insert(parts.back()).second)
      all.push_back({facts.SubjectOf(parts.front(), parts.back()), calls});
  }
  judged.merge(UnitsThatMovedData(facts));
  const double monitors = facts.ParameterSum("NUM_MONITORS", "_ACCEL").value_or(0);
  const bool all_monitored = monitors > 0 && monitors >= facts.CountAllUnits() &&
                             !facts.device.units.empty() && !facts.device.units.front().incomplete;
  for (const v1::Design& design : facts.profile.designs()) {
    for (const v1::ComputeUnit& unit : design.compute_units()) {
      const bool runs_freely =
          !unit.ports().empty() && std::ranges::count(unit.ports(), v1::KERNEL_PORT_KIND_CONTROL,
                                                      &v1::KernelPort::kind) == 0;
      if (unit.kernel() == kArrayKernel) continue;
      if (runs_freely || (!all_monitored && facts.EnqueuesOf(unit.kernel()) != 0)) continue;
      if (judged.insert(unit.name()).second) all.push_back({unit.name(), 0});
    }
  }
  // 2021.1 writes 0 for a unit without a monitor too.
  const bool none_ran = facts.enqueues && facts.enqueues->empty() && !facts.has_unnamed_starts;
  for (const auto& [element, value] : facts.Parameters("CU_CALLS")) {
    const std::vector<std::string_view> parts = Split(element, '|');
    const std::optional<double> calls = ParseDouble(value);
    if ((all_monitored || none_ran) && judged.insert(parts.back()).second)
      all.push_back({facts.SubjectOf(parts.front(), parts.back()), calls});
  }
  return all;
}

Observations ObserveManyCalls(const Facts& facts) {
  constexpr double kMsPerCall = 0.06;
  Observations all = ObserveUnitCalls(facts);
  for (Observation& seen : all) seen.max_gain_ms = kMsPerCall * seen.actual.value_or(0);
  return all;
}

Observations ObserveUnitUse(const Facts& facts) {
  std::map<std::string, double> busiest_ms;
  for (const UnitFigures& unit : facts.device.units)
    busiest_ms[unit.device] = std::max(busiest_ms[unit.device], unit.host_ms);
  Observations all;
  for (const UnitFigures& unit : facts.device.units) {
    Observation& seen = all.emplace_back(
        Observation{facts.SubjectOf(unit.device, unit.name), unit.utilization_pct()});
    if (!seen.actual) {
      seen.detail = "The device's time is unknown, or the trace is incomplete.";
      continue;
    }
    seen.detail = fmt::format("busy for {} of {}", DurationText(unit.host_ms * kNsPerMs),
                              DurationText(*unit.device_ms * kNsPerMs));
    seen.max_gain_ms = *unit.device_ms - busiest_ms[unit.device];
    if (facts.activity.kernel_runs > 0) seen.spot = facts.SpotOf(facts.activity.opening);
  }
  return all;
}

// "24:24:32" is 18,432 work items.
double WorkItems(const std::string& size) {
  double items = 1;
  for (const std::string_view side : Split(size, ':')) items *= ParseDouble(side).value_or(NAN);
  return items;
}

constexpr std::string_view kSpreadsWorkGroups = "each enqueue has work groups for all its units";

// By kernel: the fewest that any enqueue had.
std::map<std::string, double> WorkGroups(const Facts& facts) {
  std::map<std::string, double> groups;
  for (const RowView row : RowsOf(facts.profile.reported_tables(), table_id::kComputeUnits)) {
    const double count = WorkItems(row.Text(column_id::kGlobalWorkSize)) /
                         WorkItems(row.Text(column_id::kLocalWorkSize));
    double& fewest = groups.try_emplace(row.Text(column_id::kKernel), count).first->second;
    fewest = std::min(fewest, count);
  }
  return groups;
}

Observations ObserveWorkDone(const Facts& facts) {
  struct Work {
    double runs = 0;
    std::set<std::string> units;
  };
  std::map<std::string, Work> kernels;
  for (const RowView row : RowsOf(facts.profile.reported_tables(), table_id::kComputeUnits)) {
    Work& work = kernels[row.Text(column_id::kKernel)];
    work.runs += row.Number(column_id::kCalls).value_or(0) *
                 WorkItems(row.Text(column_id::kLocalWorkSize)) /
                 WorkItems(row.Text(column_id::kGlobalWorkSize));
    work.units.insert(row.Text(column_id::kComputeUnit));
  }
  Observations all;
  const double monitors = facts.ParameterSum("NUM_MONITORS", "_ACCEL").value_or(HUGE_VAL);
  for (const auto& [kernel, work] : kernels) {
    const std::optional<double> enqueues = facts.EnqueuesOf(kernel);
    const auto known = facts.units_of_kernel.find(kernel);
    const bool some_unseen = known != facts.units_of_kernel.end() && monitors < known->second &&
                             static_cast<double>(work.units.size()) < known->second;
    if (enqueues > 0 && std::isfinite(work.runs) && !some_unseen) {
      all.push_back({kernel, std::min(100 * work.runs / *enqueues, 100.0),
                     "of " + Counted(std::llround(*enqueues), "enqueue")});
    }
  }
  return all;
}

Observations ObserveDeviceUse(const Facts& facts) {
  Observations all;
  for (const auto& [device, ms] : facts.device.device_ms) all.push_back({device, ms});
  return all;
}

// Legacy summaries have a row for each object of a kernel.
Observations ObserveUnitsInReach(const Facts& facts) {
  std::map<std::string, double> in_flight;
  for (const auto& [kernel, value] : facts.Parameters("MAX_PARALLEL_KERNEL_ENQUEUES"))
    in_flight[std::string(kernel)] += ParseDouble(value).value_or(0);
  for (const auto& [kernel, activity] : facts.activity.kernels)
    in_flight[kernel] = static_cast<double>(activity.most_in_flight);
  std::map<std::string, double> groups = WorkGroups(facts);
  Observations all;
  for (const auto& [kernel, units] : facts.units_of_kernel) {
    if (in_flight[kernel] <= 0) continue;
    all.push_back({kernel, std::min(100 * in_flight[kernel] / units, 100.0),
                   fmt::format("{}, and at most {} in flight", Counted(std::llround(units), "unit"),
                               Counted(std::llround(in_flight[kernel]), "enqueue"))});
    if (groups[kernel] >= units) all.back().excuse = kSpreadsWorkGroups;
    if (const auto traced = facts.activity.kernels.find(kernel);
        traced != facts.activity.kernels.end()) {
      all.back().max_gain_ms =
          static_cast<double>(traced->second.busy) / kNsPerMs * (1 - *all.back().actual / 100);
      all.back().spot = facts.SpotOf(traced->second.opening);
    }
  }
  return all;
}

Observations ObserveSerialEnqueues(const Facts& facts) {
  std::map<std::string, double> groups = WorkGroups(facts);
  Observations all;
  for (const auto& [kernel, activity] : facts.activity.kernels) {
    const auto units = facts.units_of_kernel.find(kernel);
    if (units == facts.units_of_kernel.end() || activity.busy == 0) continue;
    const auto alone = static_cast<double>(activity.alone);
    all.push_back({kernel, 100 * alone / static_cast<double>(activity.busy),
                   fmt::format("{} on {}", Counted(activity.enqueues, "enqueue"),
                               Counted(std::llround(units->second), "unit")),
                   units->second == 1       ? "it has one unit"
                   : activity.enqueues == 1 ? "it is enqueued once"
                                            : "",
                   alone / kNsPerMs * (1 - 1 / units->second), facts.SpotOf(activity.opening)});
    if (all.back().excuse.empty() && groups[kernel] >= units->second)
      all.back().excuse = kSpreadsWorkGroups;
  }
  return all;
}

Observations ObserveQueueOrder(const Facts& facts) {
  std::map<std::string_view, bool> queues;
  for (const auto& [queue, value] : facts.Parameters("COMMAND_QUEUE_OOO"))
    queues[queue] = value == "1";
  if (queues.empty() || facts.units_of_kernel.empty()) return {};
  const double units = facts.CountAllUnits();
  const bool any_unordered = std::ranges::any_of(queues, [](auto& queue) { return queue.second; });
  return {{"", any_unordered ? 1 : units / static_cast<double>(queues.size()),
           fmt::format("{} and {}", Counted(std::llround(units), "unit"),
                       Counted(std::ssize(queues), any_unordered ? "queue" : "in-order queue")),
           any_unordered                    ? "a queue is out of order"
           : units > 1 && queues.size() > 1 ? "there are several queues"
                                            : ""}};
}

}  // namespace

std::span<const Rule> ComputeRules() {
  using enum v1::Operator;
  static constexpr Rule kRules[] = {
      {.id = "UNUSED_CUS",
       .title = "Calls of a compute unit, at least",
       .unit = "calls",
       .met_if = OPERATOR_ABOVE,
       .threshold = 0,
       .fix = "Use the compute unit, or remove it to free its resources.",
       .lacking = kLacksUnitCounters,
       .needs = Capture::kUnits,
       .observe = ObserveUnitCalls},
      {.id = "OVERUSED_CUS",
       .title = "Calls of a compute unit, at most",
       .unit = "calls",
       .met_if = OPERATOR_BELOW,
       .threshold = 1000,
       .fix = "Do more work in each call; starting one costs 30 to 60 us.",
       .lacking = kLacksUnitCounters,
       .needs = Capture::kUnits,
       .observe = ObserveManyCalls,
       .remedy = Remedy::kFewerLaunches},
      {.id = "CU_UTIL",
       .title = "Use of a compute unit",
       .unit = "%",
       .met_if = OPERATOR_ABOVE,
       .threshold = 10,
       .fix =
           "Close the gaps between its calls: enqueue ahead, and overlap transfers with compute.",
       .lacking = kLacksUnitCounters,
       .needs = Capture::kUnits,
       .observe = ObserveUnitUse,
       .remedy = Remedy::kBusierUnits},
      {.id = "KERNEL_UTIL",
       .title = "Share of the enqueued work that ran",
       .unit = "%",
       .met_if = OPERATOR_AT_LEAST,
       .threshold = 100,
       .fix = "Wait for all enqueues to finish before the program exits.",
       .lacking = "This needs the summary's tables of kernels and of compute units.",
       .observe = ObserveWorkDone},
      {.id = "DEVICE_UTIL",
       .title = "Time in which a device ran kernels",
       .unit = "ms",
       .met_if = OPERATOR_ABOVE,
       .threshold = 0,
       .fix = "Give the device work, or do not open it.",
       .lacking = kLacksEnqueues,
       .needs = Capture::kHostCalls,
       .observe = ObserveDeviceUse},
      {.id = "KERNEL_COUNT",
       .title = "Share of a kernel's units that can ever be busy at once",
       .unit = "%",
       .met_if = OPERATOR_AT_LEAST,
       .threshold = 100,
       .fix = "Keep as many enqueues in flight as there are units, or link fewer.",
       .lacking = kLacksEnqueues,
       .needs = Capture::kHostCalls,
       .observe = ObserveUnitsInReach,
       .remedy = Remedy::kBusierUnits},
      {.id = "SERIAL_ENQUEUES",
       .title = "Time with one enqueue in flight beside idle units",
       .unit = "%",
       .met_if = OPERATOR_BELOW,
       .threshold = 90,
       .fix = "Start the next runs before waiting for the last, each with buffers of its own.",
       .lacking = kLacksEnqueues,
       .needs = Capture::kHostCalls,
       .observe = ObserveSerialEnqueues,
       .remedy = Remedy::kBusierUnits},
      {.id = "COMMAND_QUEUE_ORDER",
       .title = "Compute units behind one in-order queue",
       .unit = "units",
       .met_if = OPERATOR_AT_MOST,
       .threshold = 1,
       .fix =
           "Create the queue with CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, or use several queues.",
       .lacking = kLacksOpenClSummary,
       .observe = ObserveQueueOrder,
       .remedy = Remedy::kBusierUnits},
  };
  return kRules;
}

}  // namespace fabscope::guidance
