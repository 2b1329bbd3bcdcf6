#include "tests/support/xrt_text.h"

#include <fmt/format.h>

namespace fabscope::testing {

std::string Vtf::Text() const {
  return fmt::format(
      "HEADER\nVTF File Version,1.1\nVTF File Type,{}\nPID,{}\nGenerated on,2026-01-01 "
      "00:00:00\nResolution,ms\n"
      "TraceID,{}\n\nSTRUCTURE\n{}\nMAPPING\n1,clFinish\n2,clEnqueueTask\n3,vadd\n4,1:1:1\n5,vadd_"
      "1\n6,DDR[0]\n"
      "7,clCreateProgramWithBinary\n8,xrt::run::start\n9,xrt::run::wait\n10,xrt::bo::sync\n11,"
      "WRITE\n{}\n"
      "EVENTS\n{}\nDEPENDENCIES\n{}\n",
      on_device ? 1 : 0, pid, pid, structure, more_strings, events, dependencies);
}

Vtf OpenClTrace(std::string events) {
  return {
      "Group_Start,OpenCL Host Trace\nGroup_Start,OpenCL API Calls\nDynamic_Row,1,General,\n"
      "Static_Row,2,Queue 0x10,\nGroup_End,OpenCL API Calls\nGroup_Start,Data "
      "Transfer\nDynamic_Row,3,Read,\n"
      "Dynamic_Row,4,Write,\nDynamic_Row,5,Copy,\nGroup_End,Data Transfer\nGroup_Start,Kernel "
      "Enqueues\n"
      "Dynamic_Row_Summary,6,card:design:vadd,\nGroup_End,Kernel Enqueues\nGroup_End,OpenCL Host "
      "Trace\n",
      std::move(events)};
}

Vtf NativeTrace(std::string events) {
  return {
      "Group_Start,Native API Host Trace\nDynamic_Row,1,Native XRT API Calls,\n"
      "Group_Start,Host to Device Data Transfers\nDynamic_Row,2,Reads,\nDynamic_Row,3,Writes,\n"
      "Group_End,Host to Device Data Transfers\nGroup_End,Native API Host Trace\n",
      std::move(events)};
}

Vtf HalTrace(std::string events) {
  return {
      "Group_Start,HAL Host Trace\nDynamic_Row,1,HAL API "
      "Calls,\nDynamic_Row,2,Read,\nDynamic_Row,3,Write,\n"
      "Group_End,HAL Host Trace\n",
      std::move(events)};
}

Vtf DeviceTrace(std::string events) {
  return {.structure =
              "Group_Start,card\nGroup_Start,design\n"
              "Group_Start,Compute Unit vadd_1,Activity in accelerator "
              "vadd:vadd_1\nDynamic_Row_Summary,1,Executions,\n"
              "Group_Summary_Start,Stall,\nStatic_Row,3,External Memory "
              "Stall,\nStatic_Row,4,Intra-Kernel Dataflow Stall,\n"
              "Static_Row,5,Inter-Kernel Pipe "
              "Stall,\nGroup_End,Stall\nGroup_Start,m_axi_gmem-DDR[0] (a|b),\n"
              "Static_Row,6,Read Channel,\nStatic_Row,7,Write "
              "Channel,\nGroup_End,port\nGroup_Start,out_stream,\n"
              "Static_Row,8,Stream Activity,\nStatic_Row,9,Link Stall,\nStatic_Row,10,Link "
              "Starve,\nGroup_End,out_stream\n"
              "Group_End,vadd_1\nGroup_End,design\nGroup_End,card\n",
          .events = std::move(events),
          .on_device = true};
}

Vtf UserTrace(std::string events) {
  return {
      "Group_Start,User and Internal Events\nDynamic_Row,1,General,\nGroup_End,User and Internal "
      "Events\n",
      std::move(events)};
}

std::string Events(int64_t id, int64_t start, int64_t end, int row,
                   const std::string& type_and_extras) {
  const auto ms = [](int64_t time) { return fmt::format("{}.{:06}", time / kMs, time % kMs); };
  return fmt::format("{0},0,{2},{4},{5}\n{1},{0},{3},{4},{5}\n", id, id + 1, ms(start), ms(end),
                     row, type_and_extras);
}

std::string SummaryCsv(const std::string& tables, const std::string& parameters) {
  return "Profile Summary\nGenerated on: 2026-01-01 00:00:01\nMsec since Epoch: "
         "1767225601000\nProfiled application: host\n"
         "Tool version: 2022.2\nXRT build version: 2.14.0\nTarget devices: card-0\nFlow mode: "
         "System Run\n\n" +
         tables +
         "\nGuidance Parameters\nParameter,Element,Value,\nAPPLICATION_RUN_TIME_MS,all,1000,\n" +
         parameters;
}

std::string RunSummaryJson(const Files& files, int pid, int64_t epoch_ms) {
  std::vector<std::string> entries;
  for (const auto& [name, type] : files)
    entries.push_back(fmt::format(R"({{"name": "{}", "type": "{}"}})", name, type));
  return fmt::format(R"({{"schema_version": {{"major": "1", "minor": "3", "patch": "0"}},
  "generation": {{"source": "vp", "PID": "{}", "timestamp": "{}"}}, "files": [{}]}})",
                     pid, epoch_ms, fmt::join(entries, ", "));
}

std::string SamplePath(const std::string& name) {
  return FABSCOPE_SOURCE_DIR "/deploy/samples/" + name;
}

}  // namespace fabscope::testing
