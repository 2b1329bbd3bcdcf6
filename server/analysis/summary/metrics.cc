#include "server/analysis/summary/metrics.h"

#include <map>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "present/time_columns.h"
#include "server/analysis/functions/functions.h"
#include "server/analysis/summary/build_metrics.h"
#include "server/analysis/summary/device_figures.h"
#include "server/analysis/summary/reported_tables.h"
#include "server/catalog/build.h"
#include "server/catalog/catalog.h"
#include "server/catalog/functions.h"
#include "server/catalog/reported.h"
#include "server/catalog/xrt.h"
#include "server/model/resources.h"

namespace fabscope {
namespace {

using catalog::Combine;

// One figure for the rows of one subject. Nothing if they cannot be combined, as percentiles
// cannot.
std::optional<double> CombineRows(const std::vector<RowView>& rows, const catalog::Measure& measure,
                                  std::string_view count_column) {
  if (rows.size() == 1) return rows.front().Number(measure.column);
  std::optional<double> combined;
  double count = 0;
  for (const RowView& row : rows) {
    const std::optional<double> value = row.Number(measure.column);
    if (!value) continue;
    const double weight = row.Number(count_column).value_or(0);
    count += weight;
    switch (measure.combine) {
      case Combine::kNever:
        return std::nullopt;
      case Combine::kSum:
        combined = combined.value_or(0) + *value;
        break;
      case Combine::kLeast:
        combined = std::min(combined.value_or(*value), *value);
        break;
      case Combine::kGreatest:
        combined = std::max(combined.value_or(*value), *value);
        break;
      case Combine::kMeanByCount:
        combined = combined.value_or(0) + weight * *value;
        break;
    }
  }
  if (combined && measure.combine == Combine::kMeanByCount) return *combined / count;
  return combined;
}

struct SubjectOfRow {
  std::string name;
  // Empty unless the table has a row for each kind of something, such as of stall.
  std::string_view kind;

  friend auto operator<=>(const SubjectOfRow&, const SubjectOfRow&) = default;
};

using RowsByDevice = std::map<std::string_view, std::vector<RowView>>;

std::map<SubjectOfRow, RowsByDevice> RowsBySubject(const std::vector<RowView>& rows,
                                                   const catalog::MetricGroup& group) {
  std::map<SubjectOfRow, RowsByDevice> by_subject;
  for (const RowView& row : rows) {
    std::vector<std::string_view> parts;
    for (const std::string_view column : group.subject_columns) {
      if (!row.Text(column).empty()) parts.push_back(row.Text(column));
    }
    const SubjectOfRow subject{.name = fmt::format("{}", fmt::join(parts, " ")),
                               .kind = row.Text(column_id::kKind)};
    by_subject[subject][row.Text(column_id::kDevice)].push_back(row);
  }
  return by_subject;
}

// Null if rows of this kind do not have the metric.
const catalog::Measure* MeasureFor(const catalog::MetricDeclaration& metric,
                                   std::string_view kind) {
  if (!kind.empty() && metric.or_from)
    return metric.or_from->kind == kind ? &metric.or_from->measure : nullptr;
  return metric.measure.column.empty() ? nullptr : &metric.measure;
}

class MetricList {
 public:
  // The figure takes its quality and caveats from `table`.
  void Add(std::string_view name, std::string_view subject, std::optional<double> value,
           v1::Source source, const v1::Table* table = nullptr) {
    if (!value || !std::isfinite(*value)) return;
    v1::Metric metric;
    metric.set_name(std::string(name));
    metric.set_subject(std::string(subject));
    metric.set_value(*value);
    metric.set_source(source);
    metric.set_quality(v1::QUALITY_GOOD);
    if (table != nullptr) {
      metric.set_caveat(fmt::format("{}", fmt::join(table->caveats(), " ")));
      if (!catalog::KindOfMetric(name, source).survives_loss) metric.set_quality(table->quality());
    }
    metrics_.try_emplace({metric.name(), metric.subject(), source}, metric);
  }

  // Their latencies are shown as the vendor wrote them, but count for no history or check.
  void AddStaleCosimulations(const stored::v1::BuildFacts& build) {
    v1::Table doubt;
    AddCaveat(doubt, v1::QUALITY_INCOMPLETE, "The co-simulation is of an earlier synthesis.");
    for (const stored::v1::Cosimulation& result : build.cosimulations()) {
      if (!result.is_stale() || !result.has_latency_max()) continue;
      Add(metric_id::kCosimLatencyMaxCycles, result.function(), result.latency_max(),
          v1::SOURCE_REPORTED, &doubt);
    }
  }

  void AddGroup(const catalog::MetricGroup& group, const Tables& tables) {
    const catalog::MetricDeclaration* count = catalog::FindMetric(group.calls.count);
    const std::string_view count_column = count != nullptr ? count->measure.column : "";
    for (const std::string_view id : group.tables) {
      const v1::Table* table = FindTable(tables, id);
      for (const auto& [subject, by_device] : RowsBySubject(RowsToAddUp(tables, id), group)) {
        for (const auto& [device, rows] : by_device) {
          const std::string name =
              by_device.size() > 1 ? fmt::format("{}/{}", device, subject.name) : subject.name;
          for (const catalog::MetricDeclaration& metric : group.metrics) {
            const catalog::Measure* measure = MeasureFor(metric, subject.kind);
            if (measure == nullptr) continue;
            Add(metric.name, name, CombineRows(rows, *measure, count_column), table->source(),
                table);
          }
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
        Add(metric_id::kClockAchievedMhz, prefix + clock.name(), clock.achieved_mhz(),
            v1::SOURCE_REPORTED);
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
      Add(metric_id::kFunctionCalls, subject, static_cast<double>(function.calls()), source);
    if (!function.has_self_time()) return;
    v1::Table remarks;
    remarks.set_quality(about.quality());
    *remarks.mutable_caveats() = about.caveats();
    Add(metric_id::kFunctionSelfPct, subject, function.self_pct(), source, &remarks);

    const TimeColumns time(about.unit());
    const bool in_cycles = about.unit() == v1::TIME_UNIT_CYCLES;
    const auto add_time = [&](std::string_view ms, std::string_view cycles, double ticks) {
      Add(in_cycles ? cycles : ms, subject, time.Of(ticks), source, &remarks);
    };
    add_time(metric_id::kFunctionSelfMs, metric_id::kFunctionSelfCycles, function.self_time());
    add_time(metric_id::kFunctionTotalMs, metric_id::kFunctionTotalCycles, function.total_time());
    if (!function.has_self_time_per_call()) return;
    add_time(metric_id::kFunctionSelfMeanMs, metric_id::kFunctionSelfMeanCycles,
             function.self_time_per_call());
    add_time(metric_id::kFunctionTotalMeanMs, metric_id::kFunctionTotalMeanCycles,
             function.total_time_per_call());
  }

  std::map<std::tuple<std::string, std::string, v1::Source>, v1::Metric> metrics_;
};

}  // namespace

std::vector<v1::Metric> DeriveMetrics(const Profile& profile, const Tables& trace_tables) {
  MetricList metrics;
  const Tables reported = ReportedTablesWithUse(profile, trace_tables);
  for (const Tables* tables : {&reported, &trace_tables}) {
    for (const catalog::Section* section : catalog::Sections()) {
      for (const catalog::MetricGroup& group : section->metric_groups)
        metrics.AddGroup(group, *tables);
    }
  }
  metrics.Add(metric_id::kRunDurationMs, "", ReportedDurationMs(profile), v1::SOURCE_REPORTED);
  if (const v1::Table* wall = FindTable(trace_tables, table_id::kWallTime)) {
    double total = 0;
    for (const RowView row : RowsOf(*wall)) total += row.Number(column_id::kTimeMs).value_or(0);
    metrics.Add(metric_id::kRunDurationMs, "", total, v1::SOURCE_TRACE, wall);
  }
  for (const auto& [device, value] : ParametersNamed(profile, "DEVICE_EXEC_TIME")) {
    metrics.Add(metric_id::kDeviceActiveMs, device, ParseDouble(value), v1::SOURCE_REPORTED);
  }
  for (const v1::Build& build : profile.environment().builds()) {
    for (const v1::BuildStep& step : build.steps()) {
      if (!step.has_duration_ms()) continue;
      metrics.Add(metric_id::kBuildStepMs, fmt::format("{} {}", build.xclbin(), step.name()),
                  step.duration_ms(), v1::SOURCE_REPORTED);
    }
  }
  for (const v1::Design& design : profile.designs())
    metrics.AddDesign(design, profile.designs_size() > 1);
  metrics.AddFunctions(profile);
  build::ListMetrics(profile.build(), [&](std::string_view name, std::string_view subject,
                                          std::optional<double> value) {
    metrics.Add(name, subject, value, v1::SOURCE_REPORTED);
  });
  metrics.AddStaleCosimulations(profile.build());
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
