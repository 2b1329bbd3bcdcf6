#include "server/import/xrt/embedded_profile.h"

#include "base/status.h"
#include "base/text.h"
#include "server/catalog/xrt.h"
#include "server/import/xrt/preamble.h"
#include "server/import/xrt/vendor_table.h"

namespace fabscope::xrt {
namespace {

// `fields` is "key=Label;...". A row's own name has the empty key.
struct EmbeddedTable {
  std::string_view section;
  std::string_view member;
  std::string_view title;
  std::string fields;
};

std::vector<EmbeddedTable> EmbeddedTables() {
  const std::string stats =
      "totalTime=Total Time (ms);minTime=Minimum Time (ms);avgTime=Average Time (ms);"
      "maxTime=Maximum Time (ms)";
  const std::string work = "globalWorkSize=Global Work Size;localWorkSize=Local Work Size";
  const std::string transfers =
      "numTransfers=Number Of Transfers;rate=Transfer Rate (MB/s);"
      "util=Average Bandwidth Utilization (%);avgSize=Average Size (KB);";
  const std::string buffers =
      "address=Buffer Address;contextID=Context ID;cmdQueueID=Command Queue ID;"
      "startTime=Start Time (ms);duration=Duration (ms);size=Buffer Size (KB);"
      "rate=Transfer Rate (MB/s)";
  return {
      {"apiCalls", "", "OpenCL API Calls", "=API Name;numCalls=Number Of Calls;" + stats},
      {"kernelEnqueues", "", "Kernel Execution", "=Kernel;numCalls=Number Of Enqueues;" + stats},
      {"computeUnitUtilization", "", "Compute Unit Utilization",
       "device=Device;name=Compute Unit;kernel=Kernel;" + work + ";numberOfCalls=Number Of Calls;" +
           stats + ";frequency=Clock Frequency (MHz)"},
      {"hostToGlobalTransfers", "", "Data Transfer: Host to Global Memory",
       "contextDevices=Context:Number of Devices;name=Transfer Type;" + transfers +
           "totalTime=Total Time (ms);avgLatency=Average Time (ms)"},
      {"kernelsToGlobalTransfers", "", "Data Transfer: Kernels to Global Memory",
       "deviceName=Device;cuPortName=Compute Unit/Port Name;args=Kernel Arguments;"
       "memory=Memory Resources;type=Transfer Type;" +
           transfers + "avgLatency=Average Latency (ns)"},
      {"kernels", "", "Top Kernel Execution",
       "instanceAddress=Kernel Instance Address;name=Kernel;device=Device;"
       "startTime=Start Time (ms);duration=Duration (ms);" +
           work},
      {"hostGlobal", "writes", "Top Memory Writes: Host to Global Memory", buffers},
      {"hostGlobal", "reads", "Top Memory Reads: Host to Global Memory", buffers},
  };
}

absl::Status ReadEmbeddedTable(const Json& rows, const EmbeddedTable& spec, std::string_view path,
                               Import& import) {
  VendorTable table(spec.title);
  std::vector<std::string_view> keys;
  for (const std::string_view field : Split(spec.fields, ';')) {
    keys.push_back(Split(field, '=').front());
    table.AddColumn(Split(field, '=').back());
  }
  std::vector<std::pair<std::string_view, Json>> named = rows.Members();
  for (const Json& row : rows.Items()) named.emplace_back("", row);
  for (const auto& [name, row] : named) {
    if (table.cell_count() > import.limits().reported_cells) break;
    std::vector<std::string_view> cells;
    cells.reserve(keys.size());
    for (const std::string_view key : keys) cells.push_back(key.empty() ? name : row[key].Text());
    table.AddRow(cells, {path}, import.diagnostics());
  }
  return std::move(table).Store(import);
}

}  // namespace

absl::Status ReadEmbeddedProfile(const Json& profile, std::string_view path, Import& import) {
  if (profile.Members().empty()) return absl::OkStatus();
  for (const auto& [member, key] : {std::pair("application", "Profiled application"),
                                    {"toolVersion", "Tool version"},
                                    {"XRT build version", "XRT build version"},
                                    {"flow", "Flow mode"},
                                    {"devices", "Target devices"}}) {
    ReadPreambleValue(key, profile["header"][member].Text(), import.environment());
  }
  for (const EmbeddedTable& spec : EmbeddedTables()) {
    const Json section = profile[spec.section];
    RETURN_IF_ERROR(ReadEmbeddedTable(spec.member.empty() ? section : section[spec.member], spec,
                                      path, import));
  }
  VendorTable parameters("Guidance Parameters");
  for (const char* label : {"Parameter", "Element", "Value"}) parameters.AddColumn(label);
  for (const auto& [key, elements] : profile["guidanceMetadata"].Members()) {
    for (const auto& [element, value] : elements.Members()) {
      if (parameters.cell_count() > import.limits().reported_cells) break;
      parameters.AddRow({key, element, value.Text()}, {path}, import.diagnostics());
    }
  }
  RETURN_IF_ERROR(std::move(parameters).Store(import));
  for (v1::Table& table : *import.profile().mutable_reported_tables()) {
    if (table.id() != table_id::kKernels) continue;
    AddCaveat(table, v1::QUALITY_INCOMPLETE,
              "Read from the run summary, which keeps only the last kernel object of each name. "
              "Upload profile_summary.csv for all of them.");
  }
  return absl::OkStatus();
}

}  // namespace fabscope::xrt
