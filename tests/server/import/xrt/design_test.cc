#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "base/status.h"
#include "server/analysis/diagram/diagram.h"
#include "server/import/importer.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* kMetadata = R"({"system_diagram_metadata": {
  "xsa": {"name": "shell", "available_resources": {"LUT": "2000", "REG": "4000", "URAM": ""},
    "device_topology": [{"id": "4", "type": "Dram", "used": "yes", "sizeKB": "0x400", "tag": "HBM[7]"}],
    "clocks": [{"orig_name": "CPU", "id": -1, "type": "RESERVED"},
               {"orig_name": "fast", "id": 0, "type": "SCALABLE", "requested_frequency": 300, "achieved_frequency": 287.5}]},
  "xclbin": {"generated_by": {"xclbin_name": "pair.link", "uuid": "UUID"}, "user_regions": [{
    "available_resources": {"LUT": "1000", "REG": "", "by_SLR": [{"URAM": "3"}, {"URAM": "5"}]},
    "kernels": [{"name": "k",
      "ports": [{"name": "M_AXI_A", "mode": "master", "data_width": "64"},
                {"name": "IN", "mode": "read_only", "port_type": "stream"}, {"name": "OUT", "mode": "write_only", "port_type": "stream"}],
      "arguments": [{"id": "0", "name": "a", "port": "M_AXI_A"}, {"id": "1", "name": "in", "port": "IN"}, {"id": "2", "name": "out", "port": "OUT"}]}],
    "compute_units": [
      {"id": "0", "kernel_name": "k", "cu_name": "k_1", "clocks": [{"id": "0"}], "actual_resources": [
        {"design_state": "synthesized", "LUT": "130"}, {"design_state": "routed", "LUT": "100"}, {"design_state": "fully_placed", "LUT": "110"}]},
      {"id": "1", "kernel_name": "k", "cu_name": "k_2", "actual_resources": [{"design_state": "synthesized", "LUT": "150"}]}],
    "connectivity": [
      {"node1": {"type": "compute_unit", "id": "0", "kernel_argument_id": "0"}, "node2": {"type": "memory", "id": "4"}},
      {"node1": {"type": "compute_unit", "id": "1", "kernel_argument_id": "1"}, "node2": {"type": "compute_unit", "id": "0", "kernel_argument_id": "2"}},
      {"node1": {"type": "compute_unit", "id": "0", "port_name": "out"}, "node2": {"type": "compute_unit", "id": "1", "port_name": "in"}},
      {"node1": {"type": "ip", "name": "engine", "port_name": "M00"}, "node2": {"type": "compute_unit", "id": "0", "port_name": "in"}},
      {"node1": {"type": "compute_unit", "id": "0", "port_name": "m_axi_a"}, "node2": {"type": "ip", "name": "interconnect"}}]}]}}})";

Files RunWithMetadata(const std::string& metadata, const std::string& tables = "") {
  std::string index = RunSummaryJson({{"summary.csv", "PROFILE_SUMMARY"}});
  index.pop_back();
  return {{"xrt.run_summary", index + R"(, "system_diagram": {"payload_16bitEnc": ")" +
                                  absl::BytesToHexString(metadata) + "\"}}"},
          {"summary.csv", SummaryCsv(tables, "DEVICE_EXEC_TIME,card-0,8,\n")}};
}

std::string ChainXclbin() {
  return ReadFolder(FABSCOPE_SOURCE_DIR "/tests/fixtures/xclbin")["chain.xclbin"];
}

std::vector<std::string> StreamsOf(const v1::Design& design) {
  std::vector<std::string> streams;
  for (const v1::Stream& stream : design.streams())
    streams.push_back(fmt::format("{}/{} {}/{}", stream.source(), stream.source_port(),
                                  stream.target(), stream.target_port()));
  return streams;
}

TEST(DesignTest, ThePayloadGivesWiringStreamsResourcesAndClocksWithTheRunsFigures) {
  const MemoryRun run(
      RunWithMetadata(kMetadata,
                      "Compute Unit Utilization\nDevice,Compute Unit,Kernel,Number Of Calls,Total "
                      "Time (ms),\ncard-0,k_1,k,3,2,\n"
                      "Data Transfer: Kernels to Global Memory\nDevice,Compute Unit/Port "
                      "Name,Transfer Type,Number Of Transfers,Average Size (KB),\n"
                      "card-0,k_1/m_axi_a,WRITE,10,0.5,\n"
                      "Data Transfer: Streams\nDevice,Master Port,Slave Port,Number Of "
                      "Transfers,Link Stall (%),\ncard-0,k_1/out,k_2/in,7,12,\n"));
  const v1::Design design = DrawDiagram(run.profile(), run.traced()).designs(0);
  EXPECT_THAT(run.Diagnostics(), ::testing::IsEmpty());
  EXPECT_EQ(design.memories(0).kind(), v1::MEMORY_KIND_HBM);
  const v1::ComputeUnit& unit = design.compute_units(0);
  EXPECT_THAT(unit.arguments(0).memories(), ElementsAre("HBM[7]"));
  EXPECT_EQ(std::tuple(unit.calls(), unit.utilization_pct(), unit.clock_mhz()),
            std::tuple(3, 25, 287.5));
  EXPECT_EQ(unit.ports(0).written().bytes(), 5000);
  EXPECT_FALSE(unit.ports(0).has_read() || design.compute_units(1).has_calls());
  EXPECT_THAT(StreamsOf(design), ElementsAre("k_1/OUT k_2/IN", "engine/M00 k_1/IN"));
  EXPECT_EQ(design.streams(0).stall_pct(), 12);
  EXPECT_EQ(
      std::tuple(design.available().lut(), design.available().reg(), design.available().uram()),
      std::tuple(1000, 4000, 8));

  EXPECT_EQ(run.Metric("cu.lut", "k_1", v1::SOURCE_REPORTED), 100);
  EXPECT_EQ(run.Metric("design.lut_pct", "", v1::SOURCE_REPORTED), 25);
  EXPECT_TRUE(std::isnan(run.Metric("design.reg", "", v1::SOURCE_REPORTED)));
  EXPECT_EQ(run.Metric("clock.achieved_mhz", "fast", v1::SOURCE_REPORTED), 287.5);
}

TEST(DesignTest, AUnitThatTwoDesignsHaveGetsNoFigures) {
  const MemoryRun run(
      RunWithMetadata(kMetadata,
                      "Compute Unit Utilization\nDevice,Compute Unit,Kernel,Number Of Calls,Total "
                      "Time (ms),\ncard-0,k_1,k,3,2,\ncard-0,k_2,k,5,2,\n"));
  Profile profile = run.profile();
  v1::Design& other = *profile.add_designs();
  other.set_xclbin("other");
  other.add_compute_units()->set_name("k_1");
  const v1::Diagram diagram = DrawDiagram(profile, run.traced());
  EXPECT_FALSE(diagram.designs(0).compute_units(0).has_calls());
  EXPECT_FALSE(diagram.designs(1).compute_units(0).has_calls());
  EXPECT_EQ(diagram.designs(0).compute_units(1).calls(), 5);
  EXPECT_THAT(diagram.notes(0), HasSubstr("unit named k_1"));

  // One design has two units of the kernel and the other three, so the run's own count stands.
  for (const char* name : {"k_2", "k_3"}) other.add_compute_units()->set_name(name);
  for (v1::ComputeUnit& unit : *other.mutable_compute_units()) unit.set_kernel("k");
  EXPECT_EQ(CountUnitsOfKernels(profile, {{.name = "k_1", .kernel = "k"}}).at("k"), 1);
}

TEST(DesignTest, AConnectionToNothingIsCounted) {
  const MemoryRun run(RunWithMetadata(
      absl::StrReplaceAll(kMetadata, {{R"("memory", "id": "4")", R"("memory", "id": "5")"}})));
  EXPECT_THAT(run.Message("bad_part"),
              HasSubstr("1 connection to an argument or memory that it lacks"));
}

TEST(DesignTest, AnXclbinIsSentOnlyIfNamedAndJoinsTheRunsOwnDesign) {
  v1::PlanUploadRequest request;
  v1::OfferedFile& offered = *request.add_files();
  offered.set_path("chain.xclbin");
  offered.set_head(ChainXclbin().substr(0, 4096));
  EXPECT_THAT(PlanFiles(request).files(0).reason(), HasSubstr("only if you name it"));
  offered.set_named(true);
  EXPECT_TRUE(PlanFiles(request).files(0).send());

  Files files =
      RunWithMetadata(kMetadata, "Kernel Execution\nKernel,Number Of Enqueues,\nfeed,1,\n");
  files["chain.xclbin"] = ChainXclbin();
  const MemoryRun both(files, {}, 100);
  EXPECT_EQ(both.Metric("clock.achieved_mhz", "chain/DATA_CLK", v1::SOURCE_REPORTED), 287);
  EXPECT_EQ(both.Metric("cu.lut", "pair/k_1", v1::SOURCE_REPORTED), 100);
  files["pair.xclbin"] = files.extract("chain.xclbin").mapped();
  EXPECT_THAT(MemoryRun(files).Message("stale_file"), HasSubstr("another build of pair"));
}

TEST(DesignTest, AnXclbinOfAnotherBuildAddsNoKernelToTheRun) {
  Files files = RunWithMetadata(kMetadata);
  files["pair.xclbin"] = ChainXclbin();
  const MemoryRun run(files);
  EXPECT_THAT(run.Message("stale_file"), HasSubstr("another build of pair"));
  EXPECT_THAT(run.profile().environment().kernels(), ElementsAre("k"));
}

TEST(DesignTest, AnXclbinWithoutAKernelThatRanIsIgnored) {
  const MemoryRun run(
      {{"summary.csv", SummaryCsv("Kernel Execution\nKernel,Number Of Enqueues,\nother,1,\n", "")},
       {"chain.xclbin", ChainXclbin()}});
  EXPECT_THAT(run.Message("stale_file"), HasSubstr("none of its kernels"));
  EXPECT_EQ(run.profile().designs_size() + run.profile().environment().builds_size(), 0);
}

TEST(DesignTest, ACutOrDamagedXclbinIsRefusedOrReadButNeverCrashes) {
  const std::string whole = ChainXclbin();
  for (const size_t size : {8, 400, 500, 3000, 4000})
    EXPECT_THAT(MessageOf(MemoryRun({{"a.xclbin", whole.substr(0, size)}}).status()),
                HasSubstr("cut short"))
        << size;
  for (size_t place = 440; place < 4400; place += 5) {
    std::string damaged = whole;
    damaged.at(place) = '\xff';
    const MemoryRun run({{"a.xclbin", damaged}});
    EXPECT_TRUE(run.status().ok() || ReasonOf(run.status()) == v1::ERROR_REASON_UNREADABLE_FILE)
        << place;
    EXPECT_EQ(DrawDiagram(run.profile(), run.traced()).designs_size(), run.status().ok() ? 1 : 0);
  }
}

}  // namespace
}  // namespace fabscope::testing
