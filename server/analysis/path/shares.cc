// A summary has totals, but no order: it shows how long things took, and not what waited for what.
#include <map>

#include "base/enum_words.h"
#include "base/status.h"
#include "present/figures.h"
#include "server/analysis/path/report.h"
#include "server/analysis/path/verdict.h"
#include "server/analysis/summary/device_figures.h"
#include "server/catalog/capture_advice.h"
#include "server/catalog/reported.h"
#include "server/catalog/xrt.h"
#include "server/model/clock.h"

namespace fabscope::path {
namespace {

struct Share {
  v1::PathPartKind kind;
  std::string subject;
  double ms = 0;
  std::string_view basis;
};

std::vector<Share> SharesOf(const Profile& profile, const DeviceFigures& device) {
  std::map<std::string, Share> kernels;
  double device_ms = 0;
  for (const auto& [name, ms] : device.device_ms) device_ms = std::max(device_ms, ms);
  for (const UnitFigures& unit : device.units) {
    if (unit.host_ms > 0 &&
        (!kernels.contains(unit.kernel) || unit.host_ms > kernels.at(unit.kernel).ms))
      kernels.insert_or_assign(unit.kernel, Share{v1::PATH_PART_KIND_KERNEL, unit.kernel,
                                                  unit.host_ms, "its busiest unit"});
  }
  std::map<std::string, double> enqueued_ms;
  for (const RowView row : RowsOf(profile.reported_tables(), table_id::kKernels))
    enqueued_ms[row.Text(column_id::kKernel)] += row.Number(column_id::kTotalMs).value_or(0);
  for (const auto& [name, ms] : enqueued_ms) {
    // Enqueues that wait for a unit can add up to more than the run.
    const double most = device_ms > 0 ? std::min(ms, device_ms) : ms;
    kernels.try_emplace(name,
                        Share{v1::PATH_PART_KIND_KERNEL, name, most, "its enqueues, at most"});
  }
  std::vector<Share> shares;
  shares.reserve(kernels.size());
  for (const auto& [name, share] : kernels) shares.push_back(share);
  for (const TransferFigures& link : device.host)
    shares.push_back({v1::PATH_PART_KIND_TRANSFER, WordOf(link.direction),
                      link.active_ms().value_or(0), "bytes over rate"});
  std::erase_if(shares,
                [](const Share& share) { return !(share.ms > 0 && std::isfinite(share.ms)); });
  std::ranges::stable_sort(shares, std::greater(), &Share::ms);
  return shares;
}

}  // namespace

std::string AdviceWithoutCommands(const Profile& profile) {
  if (profile.has_array() && !IsBuildAlone(profile))
    return "`fabscope stalls` names the bottleneck within an AI Engine.";
  return AdviceOnCapture(profile, Capture::kHostCalls);
}

absl::StatusOr<v1::CriticalPath> DescribeShares(const Profile& profile, const Tables& traced) {
  const std::vector<Share> shares = SharesOf(profile, DeviceFigures(profile, traced));
  if (shares.empty()) {
    return Fail(v1::ERROR_REASON_NO_DATA,
                "the run has no times of kernel runs or transfers on the host's axis. {}",
                AdviceWithoutCommands(profile));
  }
  const v1::Target target = profile.environment().target();
  // An emulator's counters show simulated time, and the program's duration real time.
  const bool is_emulated =
      target == v1::TARGET_HARDWARE_EMULATION || target == v1::TARGET_SOFTWARE_EMULATION;
  const double whole_ms = is_emulated ? NAN : ReportedDurationMs(profile).value_or(NAN);
  v1::Table table = MakeTable("shares", "Shares of the program's time", v1::SOURCE_REPORTED,
                              {{"part", "Part"},
                               {"subject", "Of"},
                               {"time_ms", "Time", "ms"},
                               {"share_pct", "Share", "%"},
                               {"basis", "By"}});
  for (const Share& share : shares)
    AddRow(table,
           {TitleOf(share.kind), share.subject, share.ms, 100 * share.ms / whole_ms, share.basis});
  AddNote(table,
          "These may overlap, and the program's time includes its set-up, so they do not add up.");

  const Share& first = shares.front();
  v1::CriticalPath answer;
  answer.set_bound_by(v1::BOUND_UNKNOWN);
  answer.set_text(fmt::format(
      "No path is known, as the run has only a summary. Of what that times, most goes to {}: {}{}.",
      first.kind == v1::PATH_PART_KIND_KERNEL ? KernelPhrase(first.subject)
                                              : first.subject + " transfers",
      DurationText(first.ms * kNsPerMs),
      whole_ms > 0 ? fmt::format(" of the program's {}", DurationText(whole_ms * kNsPerMs)) : ""));
  if (is_emulated) answer.add_notes("The run is emulated, so its times are those of the emulator.");
  answer.add_notes("A path needs a trace. " + AdviceOnCapture(profile, Capture::kHostCalls));
  *answer.add_tables() = std::move(table);
  return answer;
}

}  // namespace fabscope::path
