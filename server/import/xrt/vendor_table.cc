#include "server/import/xrt/vendor_table.h"

#include <algorithm>
#include <map>

#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include "base/text.h"
#include "server/catalog/xrt.h"
#include "server/import/parse/figure.h"

namespace fabscope::xrt {
namespace {

using Synonyms = std::map<std::string_view, std::string_view>;

// By title in snake case. A title that is not here is its own id.
const Synonyms kTableIds = {
    {"kernel_execution", table_id::kKernels},
    {"top_kernel_execution", table_id::kTopKernels},
    {"compute_unit_utilization", table_id::kComputeUnits},
    {"compute_units_stall_information", table_id::kCuStalls},
    {"data_transfer_host_to_global_memory", table_id::kHostTransfers},
    {"data_transfer_host_and_global_memory", table_id::kHostTransfers},
    {"top_memory_writes_host_to_global_memory", table_id::kTopWrites},
    {"top_buffer_writes", table_id::kTopWrites},
    {"top_memory_reads_host_to_global_memory", table_id::kTopReads},
    {"top_memory_reads_host_from_global_memory", table_id::kTopReads},
    {"top_buffer_reads", table_id::kTopReads},
    {"host_reads_from_global_memory", table_id::kHostReads},
    {"host_writes_to_global_memory", table_id::kHostWrites},
    {"data_transfer_kernels_to_global_memory", table_id::kKernelTransfers},
    {"data_transfer_kernels_and_global_memory", table_id::kKernelTransfers},
    {"top_data_transfer_kernels_to_global_memory", table_id::kTopKernelTransfers},
    {"top_data_transfer_kernels_and_global_memory", table_id::kTopKernelTransfers},
    {"data_transfer_dma", "dma"},
    {"data_transfer_dma_bypass", "dma_bypass"},
    {"data_transfer_global_memory_to_global_memory", "memory_to_memory"},
    {"data_transfer_streams", table_id::kStreams},
    {"data_transfer_memory_resource", "memory_resources"},
    {"user_level_events", table_id::kUserEvents},
    {"user_level_ranges", table_id::kUserRanges},
    {"guidance_parameters", table_id::kParameters},
    {"prc_parameters", table_id::kParameters},
    {"dpu_summary", table_id::kDpu},
    {"compute_units_running_time_and_stalls", "emulated_compute_units"},
    {"functions_running_time_and_stalls", "emulated_functions"},
    {"compute_units_port_data_transfer", "emulated_ports"},
};

// By label in snake case, without its unit. Addresses are text: they do not fit a double.
const Synonyms kTextColumns = {
    {"api_name", column_id::kFunction},
    {"function", column_id::kFunction},
    {"kernel", column_id::kKernel},
    {"kernel_name", column_id::kKernel},
    {"device", column_id::kDevice},
    {"device_name", column_id::kDevice},
    {"compute_unit", column_id::kComputeUnit},
    {"cu_full_name", column_id::kComputeUnit},
    {"compute_unit_port_name", column_id::kPort},
    {"port", column_id::kPort},
    {"kernel_arguments", "arguments"},
    {"memory_resources", column_id::kMemory},
    {"memory_resource", column_id::kMemory},
    {"transfer_type", column_id::kDirection},
    {"context_number_of_devices", column_id::kContext},
    {"kernel_instance_address", column_id::kAddress},
    {"buffer_address", column_id::kAddress},
    {"global_work_size", column_id::kGlobalWorkSize},
    {"local_work_size", column_id::kLocalWorkSize},
    {"dataflow_execution", "dataflow"},
    {"master_port", column_id::kSourcePort},
    {"master_kernel_arguments", "source_arguments"},
    {"slave_port", column_id::kTargetPort},
    {"slave_kernel_arguments", "target_arguments"},
    {"label", column_id::kLabel},
    {"tooltip", "tooltip"},
    {"parameter", column_id::kParameter},
    {"element", column_id::kElement},
    {"value", column_id::kValue},
    {"description", "description"},
};

const Synonyms kNumberColumns = {
    {"number_of_calls", "calls"},
    {"execution_count", "calls"},
    {"number_of_runs", "calls"},
    {"number_of_enqueues", "enqueues"},
    {"number_of_transfers", "transfers"},
    {"number_of_buffer_transfers", "transfers"},
    {"number_of_reads", "transfers"},
    {"number_of_writes", "transfers"},
    {"count", "count"},
    {"total_time", "total"},
    {"total_time_duration", "total"},
    {"minimum_time", "min"},
    {"min_duration", "min"},
    {"average_time", "mean"},
    {"average_duration", "mean"},
    {"maximum_time", "max"},
    {"max_duration", "max"},
    {"start_time", "start"},
    {"duration", "duration"},
    {"running_time", "running"},
    {"clock_frequency", "clock"},
    {"transfer_rate", "rate"},
    {"total_transfer_rate", "rate"},
    {"writing_rate", "rate"},
    {"reading_rate", "rate"},
    {"average_bandwidth_utilization", "bandwidth"},
    {"bandwidth_utilization_with_respect_to_current_port_configuration", "bandwidth"},
    {"bandwidth_utilization_with_respect_to_ideal_port_configuration", "ideal_bandwidth"},
    {"maximum_achievable_bw_on_current_port_configuration", "peak"},
    {"maximum_theoretical_bw_on_ideal_port_configuration", "ideal_peak"},
    {"average_size", "mean"},
    {"average_buffer_size", "mean"},
    {"minimum_buffer_size", "min"},
    {"maximum_buffer_size", "max"},
    {"buffer_size", "size"},
    {"average_latency", "latency"},
    {"average_bytes_per_transfer", "mean_bytes"},
    {"transfer_efficiency", "efficiency"},
    {"total_data_transfer", "total"},
    {"total_write", "written"},
    {"total_read", "read"},
    {"intra_kernel_dataflow_stalls", "dataflow_stall"},
    {"external_memory_stalls", "memory_stall"},
    {"inter_kernel_pipe_stalls", "pipe_stall"},
    {"external_stream_stalls", "pipe_stall"},
};

std::string SnakeCase(std::string_view label) {
  static const RE2 kGap("[^a-z0-9]+");
  std::string id = Lower(label);
  RE2::GlobalReplace(&id, "%", "pct");
  RE2::GlobalReplace(&id, kGap, "_");
  RE2::GlobalReplace(&id, "^_|_$", "");
  return id.empty() ? "unnamed" : id;
}

std::string_view SynonymOr(const Synonyms& synonyms, std::string_view key) {
  const auto found = synonyms.find(key);
  return found == synonyms.end() ? key : found->second;
}

bool MeansUnknown(std::string_view cell) {
  ConsumePrefix(cell, "-");
  return cell.empty() || EqualsIgnoringCase(cell, "N/A") || EqualsIgnoringCase(cell, "inf") ||
         EqualsIgnoringCase(cell, "nan") || EqualsIgnoringCase(cell, "nan(ind)");
}

}  // namespace

VendorTable::VendorTable(std::string_view title) {
  const size_t remark = Lower(title).find(" (includes estimated");
  title = title.substr(0, remark);
  const std::string text = ToText(title);
  table_ = MakeTable(SynonymOr(kTableIds, SnakeCase(text)), text, v1::SOURCE_REPORTED, {});
  if (remark != std::string::npos) table_.add_notes("Device times are simulated, not wall time.");
}

bool VendorTable::IsKnownTitle(std::string_view title) {
  const std::string id = VendorTable(title).id();
  return id.ends_with("_api_calls") ||
         std::ranges::count(kTableIds, id, &Synonyms::value_type::second) > 0;
}

void VendorTable::AddColumn(std::string_view label) {
  static const RE2 kLabel(R"((?s)\s*(.*?)\s*(?:\(([^()]*)\))?\s*)");
  static const RE2 kTag("(?i)(</?html>|<br>)+");
  // An East Asian keyboard types other brackets.
  std::string text = absl::StrReplaceAll(ToText(label), {{"（", "("}, {"）", ")"}});
  RE2::GlobalReplace(&text, kTag, " ");
  std::string title;
  std::string unit;
  RE2::FullMatch(text, kLabel, &title, &unit);

  const std::string key = SnakeCase(title);
  Kind kind = kNumberColumns.contains(key) ? Kind::kNumber : Kind::kEither;
  if (kTextColumns.contains(key)) kind = Kind::kText;
  std::string id(SynonymOr(kind == Kind::kText ? kTextColumns : kNumberColumns, key));
  if (!unit.empty()) id += "_" + SnakeCase(unit);
  if (const int uses = ++column_ids_[id]; uses > 1) id += fmt::format("_{}", uses);
  fabscope::AddColumn(table_, {id, title, unit});
  kinds_.push_back(kind);
}

void VendorTable::AddRow(const std::vector<std::string_view>& cells, const Place& place,
                         Diagnostics& diagnostics) {
  std::vector<Cell> row(kinds_.size());
  for (size_t i = 0; i < kinds_.size(); ++i) {
    const std::string_view cell = i < cells.size() ? cells[i] : std::string_view();
    std::string_view digits = cell;
    // As in "1.000000x".
    ConsumeSuffix(digits, "x");
    const std::optional<double> number = ParseFigure(digits);
    if (kinds_[i] == Kind::kText ||
        (kinds_[i] == Kind::kEither && !number && !MeansUnknown(cell))) {
      row[i] = ToText(cell);
    } else if (number || MeansUnknown(cell)) {
      row[i] = number;
    } else {
      const std::string& column = table_.columns(static_cast<int>(i)).title();
      diagnostics.Count(kBadRow, place, "'{}' under '{}' is not a number", Excerpt(cell), column);
      AddCaveat(table_, v1::QUALITY_INCOMPLETE, "Some cells could not be read.");
    }
  }
  fabscope::AddRow(table_, row);
}

absl::Status VendorTable::Store(Import& import) && {
  for (const RowView row : RowsOf(table_)) {
    if (id() == table_id::kKernels || id() == table_id::kComputeUnits)
      import.AddKernel(row.Text(column_id::kKernel));
    const std::string& parameter = row.Text(column_id::kParameter);
    if (EqualsIgnoringCase(parameter, "KERNEL_COUNT"))
      import.AddKernel(row.Text(column_id::kElement));
    if (EqualsIgnoringCase(parameter, "XRT_INI_SETTING")) {
      (*import.environment().mutable_settings())[row.Text(column_id::kElement)] =
          row.Text(column_id::kValue);
    }
  }
  return import.AddReportedTable(std::move(table_));
}

}  // namespace fabscope::xrt
