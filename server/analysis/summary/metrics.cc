#include "server/analysis/summary/metrics.h"

#include <map>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "present/time_columns.h"
#include "server/analysis/functions/functions.h"
#include "server/analysis/summary/reported_tables.h"
#include "server/model/reported.h"
#include "server/model/resources.h"

namespace fabscope {
namespace {

// Metrics named `prefix`.`column`, one for each row of a table.
struct MetricFamily {
  std::string_view prefix;
  std::string_view table;
  // Their cells, joined by spaces, make the subject.
  std::vector<std::string_view> subject;
  // Each makes a metric. Where a subject has several rows, Combine must know how to join them.
  std::vector<std::string_view> columns;
  // The one among them that counts, if any. It adds up, and weighs each row in a mean.
  std::string_view count_column;
  // If set, its cell starts the name and the column's unit ends it, as in `memory_stall_ms`.
  std::string_view kind_column;
};

std::string NameOf(const MetricFamily& family, std::string_view kind, std::string_view column) {
  if (kind.empty()) return fmt::format("{}.{}", family.prefix, column);
  return fmt::format("{}.{}_{}", family.prefix, fmt::join(Split(kind, ' '), "_"),
                     Split(column, '_').back());
}

const std::vector<MetricFamily>& MetricFamilies() {
  static const std::vector<MetricFamily> kFamilies = {
      {"api", "opencl_api_calls", {"function"}, {"calls", "total_ms", "mean_ms"}, "calls"},
      {"api", "native_api_calls", {"function"}, {"calls", "total_ms", "mean_ms"}, "calls"},
      {"api", "hal_api_calls", {"function"}, {"calls", "total_ms", "mean_ms"}, "calls"},
      {"kernel",
       "kernels",
       {"kernel"},
       {"enqueues", "total_ms", "mean_ms", "min_ms", "max_ms", "busy_ms", "p50_ms", "p95_ms",
        "p99_ms"},
       "enqueues"},
      {"cu",
       "compute_units",
       {"compute_unit"},
       {"calls", "total_ms", "mean_ms", "min_ms", "max_ms", "p50_ms", "p95_ms", "p99_ms",
        "utilization_pct", "uncorrected_ms", "clock_mhz"},
       "calls"},
      {"cu",
       "cu_stalls",
       {"compute_unit"},
       {"dataflow_stall_ms", "memory_stall_ms", "pipe_stall_ms"}},
      {"cu", "cu_stalls", {"compute_unit"}, {"count", "busy_ms", "stall_pct"}, "count", "kind"},
      {"transfer",
       "host_transfers",
       {"direction"},
       {"transfers", "total_ms", "mean_ms", "busy_ms", "mean_kb", "rate_mb_s"},
       "transfers"},
      {"port",
       "kernel_transfers",
       {"port", "direction"},
       {"transfers", "mean_kb", "rate_mb_s"},
       "transfers"},
      {"range",
       "user_ranges",
       {"label"},
       {"count", "total_ms", "mean_ms", "p50_ms", "p95_ms", "p99_ms"},
       "count"},
      {"event", "user_events", {"label"}, {"count"}, "count"},
      {"tile",
       "tiles",
       {"tile"},
       {"traced_cycles", "active_cycles", "iterations", "kernel_cycles", "period_cycles",
        "lock_stall_cycles", "lock_stall_pct", "stream_stall_cycles", "stream_stall_pct",
        "memory_stall_cycles", "memory_stall_pct", "cascade_stall_cycles", "cascade_stall_pct"}},
      {"plio", "throughput", {"port"}, {"rate_mb_s"}},
      {"dpu", "dpu", {"kernel"}, {"calls", "mean_ms"}, "calls"},
      {"device", "devices", {"device"}, {"active_ms"}},
      {"power", "power", {"device"}, {"mean_w", "peak_w", "energy_j"}},
      {"phase", "wall_time", {"phase"}, {"time_ms"}},
      {"phase", "active_window", {"phase"}, {"time_ms"}},
  };
  return kFamilies;
}

// One figure for rows with one subject, as legacy summaries have for each object of a kernel.
// Nothing for a column that cannot be joined, such as a percentile.
std::optional<double> Combine(const std::vector<RowView>& rows, std::string_view column,
                              std::string_view count_column) {
  if (rows.size() == 1) return rows.front().Number(column);
  const bool adds = column == count_column || column == "total_ms" || column.ends_with("stall_ms");
  std::optional<double> combined;
  double count = 0;
  for (const RowView& row : rows) {
    const std::optional<double> value = row.Number(column);
    if (!value) continue;
    const double weight = adds ? 1 : row.Number(count_column).value_or(0);
    count += weight;
    if (column == "min_ms") {
      combined = std::min(combined.value_or(*value), *value);
    } else if (column == "max_ms") {
      combined = std::max(combined.value_or(*value), *value);
    } else if (adds || column.starts_with("mean_")) {
      combined = combined.value_or(0) + weight * *value;
    }
  }
  if (!combined || !column.starts_with("mean_")) return combined;
  return *combined / count;
}

class MetricList {
 public:
  void Add(std::string name, std::string_view subject, std::optional<double> value,
           v1::Source source, const v1::Table* table = nullptr) {
    if (!value || !std::isfinite(*value)) return;
    v1::Metric metric;
    metric.set_name(std::move(name));
    metric.set_subject(std::string(subject));
    metric.set_value(*value);
    metric.set_source(source);
    metric.set_quality(table != nullptr ? table->quality() : v1::QUALITY_GOOD);
    if (table != nullptr) metric.set_caveat(fmt::format("{}", fmt::join(table->caveats(), " ")));
    // A share, or the time of one iteration, survives a short capture.
    const std::string& id = metric.name();
    if (id.starts_with("tile.") &&
        (id.ends_with("_pct") || id == "tile.kernel_cycles" || id == "tile.period_cycles"))
      metric.set_quality(v1::QUALITY_GOOD);
    metrics_.try_emplace({metric.name(), metric.subject(), source}, metric);
  }

  void AddFamily(const MetricFamily& family, const Tables& tables) {
    const v1::Table* table = FindTable(tables, family.table);
    if (table == nullptr) return;
    std::map<std::pair<std::string, std::string_view>,
             std::map<std::string_view, std::vector<RowView>>>
        by_subject;
    for (const RowView row : RowsToAddUp(tables, family.table)) {
      std::vector<std::string_view> parts;
      for (const std::string_view column : family.subject) {
        if (!row.Text(column).empty()) parts.push_back(row.Text(column));
      }
      const std::string_view kind = row.Text(family.kind_column);
      by_subject[{fmt::format("{}", fmt::join(parts, " ")), kind}][row.Text("device")].push_back(
          row);
    }
    for (const auto& [key, by_device] : by_subject) {
      const auto& [subject, kind] = key;
      for (const auto& [device, rows] : by_device) {
        for (const std::string_view column : family.columns) {
          Add(NameOf(family, kind, column),
              by_device.size() > 1 ? fmt::format("{}/{}", device, subject) : subject,
              Combine(rows, column, family.count_column), table->source(), table);
        }
      }
    }
  }

  void AddFunctions(const Profile& profile) {
    std::map<std::string_view, int> profiles_with;
    if (profile.call_profiles_size() > 1) {
      for (const CallProfile& calls : profile.call_profiles()) {
        for (const auto& function : calls.functions()) ++profiles_with[function.name()];
      }
    }
    for (const auto& [order, count] : {std::pair(v1::FUNCTION_ORDER_SELF, 150),
                                       {v1::FUNCTION_ORDER_CALLS, 150},
                                       {v1::FUNCTION_ORDER_TOTAL, 50}}) {
      for (const FunctionRef& top : TopFunctions(profile, order, count))
        AddFunction(top.Describe(), top.profile->about(), profiles_with[top.stored().name()] > 1);
    }
  }

  void AddDesign(const v1::Design& design, bool is_one_of_several) {
    const std::string prefix = is_one_of_several ? design.xclbin() + "/" : "";
    const std::string whole = is_one_of_several ? design.xclbin() : "";
    for (const ResourceKind& kind : kResourceKinds) {
      const std::optional<double> used = kind.Of(design.used());
      Add(fmt::format("design.{}", kind.id), whole, used, v1::SOURCE_REPORTED);
      Add(fmt::format("design.{}_pct", kind.id), whole,
          100 * used.value_or(NAN) / kind.Of(design.available()).value_or(NAN),
          v1::SOURCE_REPORTED);
      for (const v1::ComputeUnit& unit : design.compute_units()) {
        Add(fmt::format("cu.{}", kind.id), prefix + unit.name(), kind.Of(unit.resources()),
            v1::SOURCE_REPORTED);
      }
    }
    for (const v1::DesignClock& clock : design.clocks()) {
      if (clock.has_achieved_mhz())
        Add("clock.achieved_mhz", prefix + clock.name(), clock.achieved_mhz(), v1::SOURCE_REPORTED);
    }
  }

  std::vector<v1::Metric> Take() && {
    std::vector<v1::Metric> list;
    list.reserve(metrics_.size());
    for (auto& [key, metric] : metrics_) list.push_back(std::move(metric));
    return list;
  }

 private:
  void AddFunction(const v1::Function& function, const v1::FunctionProfile& about, bool qualify) {
    const std::string subject = (qualify ? about.name() + "/" : "") + function.name();
    const v1::Source source = about.has_samples() ? v1::SOURCE_TRACE : v1::SOURCE_REPORTED;
    if (function.has_calls())
      Add("function.calls", subject, static_cast<double>(function.calls()), source);
    if (!function.has_self_time()) return;
    v1::Table remarks;
    remarks.set_quality(about.quality());
    *remarks.mutable_caveats() = about.caveats();
    const TimeColumns time(about.unit());
    const auto add_time = [&](std::string_view figure, double ticks) {
      Add(fmt::format("function.{}_{}", figure, time.symbol()), subject, time.Of(ticks), source,
          &remarks);
    };
    Add("function.self_pct", subject, function.self_pct(), source, &remarks);
    add_time("self", function.self_time());
    add_time("total", function.total_time());
    if (!function.has_self_time_per_call()) return;
    add_time("self_mean", function.self_time_per_call());
    add_time("total_mean", function.total_time_per_call());
  }

  std::map<std::tuple<std::string, std::string, v1::Source>, v1::Metric> metrics_;
};

}  // namespace

std::vector<v1::Metric> DeriveMetrics(const Profile& profile, const Tables& trace_tables) {
  MetricList metrics;
  const Tables reported = UniformReportedTables(profile);
  for (const Tables* tables : {&reported, &trace_tables}) {
    for (const MetricFamily& family : MetricFamilies()) metrics.AddFamily(family, *tables);
  }
  metrics.Add("run.duration_ms", "", ReportedDurationMs(profile), v1::SOURCE_REPORTED);
  if (const v1::Table* wall = FindTable(trace_tables, "wall_time")) {
    double total = 0;
    for (const RowView row : RowsOf(*wall)) total += row.Number("time_ms").value_or(0);
    metrics.Add("run.duration_ms", "", total, v1::SOURCE_TRACE, wall);
  }
  for (const auto& [device, value] : ParametersNamed(profile, "DEVICE_EXEC_TIME")) {
    metrics.Add("device.active_ms", device, ParseDouble(value), v1::SOURCE_REPORTED);
  }
  for (const v1::Build& build : profile.environment().builds()) {
    for (const v1::BuildStep& step : build.steps()) {
      if (!step.has_duration_ms()) continue;
      metrics.Add("build.step_ms", fmt::format("{} {}", build.xclbin(), step.name()),
                  step.duration_ms(), v1::SOURCE_REPORTED);
    }
  }
  for (const v1::Design& design : profile.designs())
    metrics.AddDesign(design, profile.designs_size() > 1);
  metrics.AddFunctions(profile);
  return std::move(metrics).Take();
}

std::string DerivePlatform(const v1::Environment& environment) {
  std::set<std::string_view> kinds;
  for (const std::string& device : environment.devices()) kinds.insert(WithoutDeviceIndex(device));
  std::string platform = fmt::format("{}", fmt::join(kinds, "+"));
  if (!environment.xsa().empty()) platform += (platform.empty() ? "" : "/") + environment.xsa();
  return ToText(platform, 500);
}

}  // namespace fabscope
