// What the compute units, their ports and the host's link did, from the best source that a run has.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "present/table.h"
#include "server/model/trace.h"

namespace fabscope {

// The linker lists the AI Engine array as a unit of this kernel, but no host ever calls it.
inline constexpr std::string_view kArrayKernel = "ai_engine";
inline constexpr std::string_view kArrayUnit = "ai_engine_0";

struct UnitFigures {
  std::string device;
  std::string name;
  std::string kernel;
  double calls = 0;
  // NaN if its cell could not be read.
  double total_ms = 0;
  // The same by the host's clock, which differs if the device's ran at a wrong rate.
  double host_ms = 0;
  // The device's time, by the host's clock. Unknown if a full buffer cut either short.
  std::optional<double> device_ms;
  std::optional<double> clock_mhz;
  // Counted in a trace that lost spans.
  bool incomplete = false;

  // Nothing if it was busy for clearly longer than its device, so that the two cannot be of one
  // time.
  std::optional<double> utilization_pct() const;
};

// One direction of a port, or of the host's link.
struct TransferFigures {
  // While transferring.
  std::optional<double> active_ms() const {
    return traffic.has_bytes() && traffic.rate_mb_s() > 0
               ? std::optional(traffic.bytes() / traffic.rate_mb_s() / 1e3)
               : std::nullopt;
  }

  std::string device;
  // `cu/port`. Empty for the host, and where a release counts all ports together.
  std::string port;
  std::string memory;
  v1::Activity direction = v1::ACTIVITY_UNSPECIFIED;
  v1::Traffic traffic;
  // What the widest port would reach.
  std::optional<double> peak_mb_s;
  // The latencies of all transfers added up. It matters where a release gives a rate over the whole
  // run, as those up to 2019.1 do.
  std::optional<double> summed_ms;
};

struct DeviceFigures {
  // `traced` is ComputeTraceTables of everything.
  DeviceFigures(const Profile& profile, const Tables& traced);

  // From first to last kernel run, by device.
  std::map<std::string, double> device_ms;
  std::vector<UnitFigures> units;
  std::vector<TransferFigures> ports;
  // What the program moved: the vendor's count, or the trace's where that is known to be wrong.
  std::vector<TransferFigures> host;
  // Turns the times of the device's counters into the host's, where its clock ran at a wrong rate.
  double counter_scale = 1;
};

// As the trace alone shows them, between these times.
std::vector<UnitFigures> TracedUnits(const Profile& profile, const Tables& traced,
                                     int64_t start = INT64_MIN, int64_t end = INT64_MAX);

// Gives each row of a table of compute units its unit's use.
void SetUseOfUnits(const std::vector<UnitFigures>& units, v1::Table& table);

// UniformReportedTables, with the use of each unit that every view shows.
Tables ReportedTablesWithUse(const Profile& profile, const Tables& traced);

// How many compute units each kernel has, as far as the files say.
std::map<std::string, double> CountUnitsOfKernels(const Profile& profile,
                                                  const std::vector<UnitFigures>& units);

// From a row of transfers. `share_column` has its use of the bandwidth.
v1::Traffic TrafficOf(const RowView& row, std::string_view share_column);

// Null if nothing was moved that way.
const TransferFigures* FindDirection(const std::vector<TransferFigures>& link,
                                     v1::Activity direction);

}  // namespace fabscope
