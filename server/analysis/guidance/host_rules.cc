// Rules on the host program: how it moves data, and how it keeps the device fed.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "present/figures.h"
#include "server/analysis/guidance/rule.h"
#include "server/catalog/xrt.h"
#include "server/model/clock.h"

namespace fabscope::guidance {
namespace {

constexpr std::string_view kLacksHostTransfers =
    "No transfer of the host was counted with its size in this direction.";
constexpr std::string_view kLacksHostTrace = "No transfer or kernel is traced.";
constexpr const char* kEmulatedTimes = "Under emulation, the host's times mean nothing.";

Observation OfHostLink(const Facts& facts, const TransferFigures& link, double actual) {
  return {.actual = actual,
          .detail = fmt::format("{} in {}", ByteSize(std::llround(link.traffic.bytes())),
                                Counted(std::llround(link.traffic.transfers()), "transfer")),
          .max_gain_ms = facts.is_emulated() ? std::nullopt : link.active_ms(),
          .spot = facts.LongestSpan([&](const v1::Track& track) {
            return track.role() == v1::TRACK_ROLE_HOST_TRANSFER &&
                   track.activity() == link.direction;
          }),
          .direction = link.direction};
}

template <v1::Activity kDirection>
Observations ObserveHostSizes(const Facts& facts) {
  const TransferFigures* link = FindDirection(facts.device.host, kDirection);
  if (link == nullptr || !link->traffic.has_bytes()) return {};
  Observation seen =
      OfHostLink(facts, *link, link->traffic.bytes() / link->traffic.transfers() / 1000);
  if (link->traffic.transfers() <= 1) seen.excuse = "a single transfer cannot be merged";
  return {seen};
}

template <v1::Activity kDirection>
Observations ObserveHostBandwidth(const Facts& facts) {
  const TransferFigures* link = FindDirection(facts.device.host, kDirection);
  if (link == nullptr) return {};
  if (facts.is_emulated()) return {{.detail = "Under emulation, the host's rates mean nothing."}};
  if (facts.is_embedded()) return {{.detail = "An embedded board has no PCIe link."}};
  if (link->traffic.has_bandwidth_pct())
    return {OfHostLink(facts, *link, link->traffic.bandwidth_pct())};
  // The table of the native API has no share, and XRT's peak for PCIe is this since 2021.1.
  constexpr double kPeakMbPerS = 15753.85;
  if (!link->traffic.has_rate_mb_s()) return {};
  return {OfHostLink(facts, *link, 100 * link->traffic.rate_mb_s() / kPeakMbPerS)};
}

Observations OfParameter(const Facts& facts, std::string_view key) {
  const std::optional<double> value = facts.ParameterSum(key);
  return value ? Observations{{"", value}} : Observations();
}

Observations ObserveMigrations(const Facts& facts) {
  if (Observations counted = OfParameter(facts, "MIGRATE_MEM"); !counted.empty()) return counted;
  std::vector<RowView> calls = RowsOf(facts.profile.reported_tables(), table_id::kOpenclApiCalls);
  if (calls.empty()) calls = RowsOf(facts.traced, table_id::kOpenclApiCalls);
  if (calls.empty()) return {};
  const auto migrations =
      std::ranges::find(calls, "clEnqueueMigrateMemObjects",
                        [](const RowView& row) { return row.Text(column_id::kFunction); });
  return {{"", migrations == calls.end() ? 0 : migrations->Number("calls")}};
}

Observations ObserveAlignment(const Facts& facts) {
  Observations all;
  for (const auto& [element, value] : facts.Parameters("KERNEL_BUFFER_INFO")) {
    const std::vector<std::string_view> parts = Split(element, '|');
    if (parts.size() < 4) continue;
    all.push_back({fmt::format("{}/{}", parts[0], parts[1]), ParseDouble(parts[3]),
                   ByteSize(ParseInt(value).value_or(0))});
  }
  return all;
}

Observations ObserveOverlap(const Facts& facts) {
  std::map<std::string, double> ms;
  for (const RowView row : RowsOf(facts.traced, table_id::kActiveWindow))
    ms[row.Text(column_id::kPhase)] = row.Number(column_id::kTimeMs).value_or(0);
  const double hidden = ms["compute and transfer"];
  const double exposed = std::min(ms["transfer"], ms["compute"]);
  if (hidden + exposed <= 0) return {};
  if (facts.is_emulated()) return {{.detail = kEmulatedTimes}};
  return {
      {"", 100 * hidden / (hidden + exposed),
       fmt::format("transfers alone take {}, and kernels alone {}",
                   DurationText(ms["transfer"] * kNsPerMs), DurationText(ms["compute"] * kNsPerMs)),
       facts.activity.kernel_runs < 2 ? "a single kernel run has nothing to overlap with" : "",
       exposed, facts.SpotOf(facts.activity.opening)}};
}

Observations ObserveLongestGap(const Facts& facts) {
  const Activity& activity = facts.activity;
  if (!activity.working || activity.working->length() == 0) return {};
  if (facts.is_emulated()) return {{.detail = kEmulatedTimes}};
  if (activity.longest_unknown_gap.length() > activity.longest_gap.length()) {
    return {{.detail = "The host started a kernel or graph without waiting for it, so the trace "
                       "does not show when the device was idle."}};
  }
  const auto gap = static_cast<double>(activity.longest_gap.length());
  const auto whole = static_cast<double>(activity.working->length());
  return {
      {"", 100 * gap / whole,
       fmt::format("nothing runs or moves for {} of {}", DurationText(gap), DurationText(whole)),
       gap < kNsPerMs ? "it is under a millisecond" : "", gap / kNsPerMs,
       facts.SpotOf(activity.longest_gap)}};
}

constexpr std::string_view kMergeFix = "Merge small transfers, as each has a fixed cost.";
constexpr std::string_view kLinkFix =
    "Move larger, page-aligned buffers, and keep several transfers in flight.";

}  // namespace

std::span<const Rule> HostRules() {
  using enum v1::Operator;
  using enum v1::Activity;
  static constexpr Rule kRules[] = {
      {.id = "HOST_READ_TRANSFER_SIZE",
       .title = "Mean size of the host's reads",
       .unit = "KB",
       .met_if = OPERATOR_ABOVE,
       .threshold = 4.096,
       .fix = kMergeFix,
       .lacking = kLacksHostTransfers,
       .observe = ObserveHostSizes<ACTIVITY_READ>,
       .remedy = Remedy::kFasterTransfers},
      {.id = "HOST_WRITE_TRANSFER_SIZE",
       .title = "Mean size of the host's writes",
       .unit = "KB",
       .met_if = OPERATOR_ABOVE,
       .threshold = 4.096,
       .fix = kMergeFix,
       .lacking = kLacksHostTransfers,
       .observe = ObserveHostSizes<ACTIVITY_WRITE>,
       .remedy = Remedy::kFasterTransfers},
      {.id = "HOST_READ_TRANSFER_UTIL",
       .title = "Bandwidth use of the host's reads",
       .unit = "%",
       .met_if = OPERATOR_ABOVE,
       .threshold = 5,
       .fix = kLinkFix,
       .lacking = kLacksHostTransfers,
       .observe = ObserveHostBandwidth<ACTIVITY_READ>,
       .remedy = Remedy::kFasterTransfers},
      {.id = "HOST_WRITE_TRANSFER_UTIL",
       .title = "Bandwidth use of the host's writes",
       .unit = "%",
       .met_if = OPERATOR_ABOVE,
       .threshold = 5,
       .fix = kLinkFix,
       .lacking = kLacksHostTransfers,
       .observe = ObserveHostBandwidth<ACTIVITY_WRITE>,
       .remedy = Remedy::kFasterTransfers},
      {.id = "HOST_MIGRATE_MEM",
       .title = "Calls of clEnqueueMigrateMemObjects",
       .unit = "calls",
       .met_if = OPERATOR_ABOVE,
       .threshold = 0,
       .fix = "Move buffers with clEnqueueMigrateMemObjects, not with read and write calls.",
       .lacking = "The run shows no OpenCL call.",
       .observe = ObserveMigrations,
       .remedy = Remedy::kFasterTransfers},
      {.id = "P2P_HOST_TRANSFERS",
       .title = "Host transfers of peer-to-peer buffers",
       .unit = "transfers",
       .met_if = OPERATOR_AT_MOST,
       .threshold = 0,
       .fix = "Let the peer device read and write these buffers, not the host.",
       .lacking = kLacksOpenClSummary,
       .observe = [](const Facts& facts) { return OfParameter(facts, "P2P_HOST_TRANSFERS"); }},
      {.id = "OBJECTS_RELEASED",
       .title = "Release of OpenCL objects before the exit",
       .met_if = OPERATOR_ABOVE,
       .threshold = 0,
       .fix = "Release the kernels, program, queues and context before the program exits.",
       .lacking = kLacksOpenClSummary,
       .observe = [](const Facts& facts) { return OfParameter(facts, "OBJECTS_RELEASED"); }},
      {.id = "BUFFER_ALIGNMENT",
       .title = "Alignment of a buffer's host memory",
       .met_if = OPERATOR_AT_LEAST,
       .threshold = 1,
       .fix = "Align the memory to 4 KiB, or let the runtime allocate it, to spare a copy.",
       .lacking = kLacksOpenClSummary,
       .observe = ObserveAlignment,
       .remedy = Remedy::kFasterTransfers},
      {.id = "TRANSFER_OVERLAP",
       .title = "Overlap of transfers with compute",
       .unit = "%",
       .met_if = OPERATOR_ABOVE,
       .threshold = 10,
       .fix = "Use two sets of buffers, and move the next data while the kernel works on the last.",
       .lacking = "This needs a trace with both transfers and kernel runs.",
       .observe = ObserveOverlap,
       .remedy = Remedy::kOverlap},
      {.id = "IDLE_GAP",
       .title = "Longest gap in the device's work",
       .unit = "%",
       .met_if = OPERATOR_BELOW,
       .threshold = 10,
       .fix = "See what the host does in this window, and move that before the work or beside it.",
       .lacking = kLacksHostTrace,
       .needs = Capture::kHostCalls,
       .observe = ObserveLongestGap,
       .remedy = Remedy::kFasterHost},
  };
  return kRules;
}

}  // namespace fabscope::guidance
