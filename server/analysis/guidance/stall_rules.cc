// Rules on compute units and streams that wait.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "present/figures.h"
#include "server/analysis/guidance/rule.h"
#include "server/catalog/xrt.h"

namespace fabscope::guidance {
namespace {

struct UnitStallKind {
  std::string_view id;
  v1::Activity activity;
  std::string_view cause;
};

constexpr std::array<UnitStallKind, 3> kUnitStallKinds = {{
    {"memory", v1::ACTIVITY_MEMORY_STALL, "waits for external memory"},
    {"dataflow", v1::ACTIVITY_DATAFLOW_STALL, "waits on its own dataflow channels"},
    {"pipe", v1::ACTIVITY_PIPE_STALL, "waits on streams to other kernels"},
}};

// The percentage of one kind, from a row of the counters, the emulator or the trace.
std::optional<double> StallShare(const RowView& row, const UnitStallKind& kind) {
  const std::string figure = fmt::format("{}_stall", kind.id);
  const std::optional<double> ms = row.Number(figure + "_ms");
  if (ms && row.Number(column_id::kRunningMs) > 0)
    return 100 * *ms / *row.Number(column_id::kRunningMs);
  if (row.Text(column_id::kKind) == fmt::format("{} stall", kind.id))
    return row.Number(column_id::kStallPct);
  return row.Number(figure + "_pct");
}

Observations ObserveUnitStalls(const Facts& facts) {
  std::vector<RowView> rows = RowsOf(facts.profile.reported_tables(), table_id::kCuStalls);
  if (rows.empty()) rows = RowsOf(facts.profile.reported_tables(), "emulated_compute_units");
  if (rows.empty()) rows = RowsOf(facts.traced, table_id::kCuStalls);
  std::map<std::string, std::pair<double, const UnitStallKind*>> worst;
  for (const RowView& row : rows) {
    for (const UnitStallKind& kind : kUnitStallKinds) {
      const std::optional<double> share = StallShare(row, kind);
      if (!share) continue;
      auto& known =
          worst.try_emplace(row.Text(column_id::kComputeUnit), *share, &kind).first->second;
      if (*share > known.first) known = {*share, &kind};
    }
  }
  Observations all;
  for (const auto& entry : worst) {
    const std::string& name = entry.first;
    const double share = entry.second.first;
    const UnitStallKind& kind = *entry.second.second;
    if (share > 101) {
      all.push_back(
          {.subject = name, .detail = "Its stalls outlast its runs, so they are corrupt."});
      continue;
    }
    const UnitFigures* unit = facts.FindUnit(name);
    all.push_back({name, share, share > 0 ? std::string(kind.cause) : "", "",
                   unit != nullptr
                       ? std::optional(facts.device.counter_scale * unit->total_ms * share / 100)
                       : std::nullopt,
                   facts.LongestSpan([&](const v1::Track& track) {
                     return track.compute_unit() == name && track.activity() == kind.activity;
                   })});
    all.back().unit = name;
  }
  return all;
}

// The unit that takes what a port sends. Empty if neither the row nor the design names it.
std::string ReceiverOf(const Facts& facts, const RowView& row) {
  std::set<std::string> receivers;
  for (const v1::Design& design : facts.profile.designs()) {
    for (const v1::Stream& stream : design.streams()) {
      if (EqualsIgnoringCase(stream.source() + "/" + stream.source_port(),
                             row.Text(column_id::kSourcePort)))
        receivers.insert(stream.target());
    }
  }
  if (receivers.size() == 1) return *receivers.begin();
  const std::vector<std::string_view> parts = Split(row.Text(column_id::kTargetPort), '/');
  return parts.size() > 1 ? std::string(parts.front()) : "";
}

Observations ObserveStreamStalls(const Facts& facts) {
  const std::vector<RowView> rows = RowsOf(facts.profile.reported_tables(), table_id::kStreams);
  std::map<std::string_view, double> stalls_of_sender;
  for (const RowView& row : rows) {
    double& most = stalls_of_sender[Split(row.Text(column_id::kSourcePort), '/').front()];
    most = std::max(most, row.Number(column_id::kLinkStallPct).value_or(0));
  }
  double busiest_ms = 0;
  for (const UnitFigures& unit : facts.device.units)
    busiest_ms = std::max(busiest_ms, unit.host_ms);
  Observations all;
  for (const RowView& row : rows) {
    const std::optional<double> share = row.Number(column_id::kLinkStallPct);
    if (!share || *share > 101) continue;
    const std::string& source = row.Text(column_id::kSourcePort);
    const std::string receiver = ReceiverOf(facts, row);
    Observation& seen = all.emplace_back(
        Observation{Contains(source, "/") ? source : row.Text(column_id::kTargetPort), share});
    if (*share == 0) continue;
    const std::string named = receiver == kArrayUnit ? "the AI Engine" : receiver;
    seen.detail = fmt::format("{} does not take the data as fast as it comes{}",
                              named.empty() ? "its receiver" : named,
                              2 * stalls_of_sender[receiver] > *share && !receiver.empty()
                                  ? ", but is itself held up by a stream that it sends"
                                  : "");
    // A sender that runs freely has no time of its own, and works for as long as the others.
    const UnitFigures* sender = facts.FindUnit(Split(source, '/').front());
    seen.max_gain_ms = (sender != nullptr ? sender->host_ms : busiest_ms) * *share / 100;
  }
  return all;
}

}  // namespace

std::span<const Rule> StallRules() {
  using enum v1::Operator;
  static constexpr Rule kRules[] = {
      {.id = "CU_STALLS",
       .title = "A compute unit's greatest kind of stall",
       .unit = "%",
       .met_if = OPERATOR_BELOW,
       .threshold = 10,
       .fix =
           "For memory, use bursts and more banks; for channels and streams, balance the stages or "
           "deepen the FIFOs.",
       .lacking = "No stalls were counted.",
       .needs = Capture::kUnitStalls,
       .observe = ObserveUnitStalls,
       .remedy = Remedy::kFasterKernel},
      {.id = "STREAM_STALLS",
       .title = "Back-pressure on a stream",
       .unit = "%",
       .met_if = OPERATOR_BELOW,
       .threshold = 10,
       .fix = "Speed up the receiver of the last stalled stream in the chain. A deeper FIFO helps "
              "only against bursts.",
       .lacking = "No stream's stalls were counted.",
       .needs = Capture::kPorts,
       .observe = ObserveStreamStalls,
       .remedy = Remedy::kFreerStream},
  };
  return kRules;
}

}  // namespace fabscope::guidance
