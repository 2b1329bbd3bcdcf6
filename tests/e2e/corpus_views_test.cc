// Guidance and diagrams of real runs.
#include <numeric>

#include "fabscope/v1/diagram.pb.h"
#include "fabscope/v1/guidance.pb.h"
#include "tests/e2e/corpus.h"

namespace fabscope::testing {
namespace {

class CorpusViewsTest : public CorpusTest {
 protected:
  struct Verdict {
    std::string rule;
    // The end of the subject.
    std::string subject;
    v1::RuleOutcome outcome;
    double actual = 0;
    double tolerance = 0.005;
  };

  static constexpr v1::RuleOutcome kMet = v1::RULE_OUTCOME_MET;
  static constexpr v1::RuleOutcome kNotMet = v1::RULE_OUTCOME_NOT_MET;

  v1::Guidance ExpectVerdicts(const std::string& run, const std::vector<Verdict>& verdicts) {
    if (!run.empty()) UploadRun(run);
    auto guidance = Ask<v1::Guidance>("guidance c/latest");
    for (const Verdict& verdict : verdicts) {
      SCOPED_TRACE(run + " " + verdict.rule + " " + verdict.subject);
      const auto found =
          std::ranges::find_if(guidance.results(), [&](const v1::RuleResult& result) {
            return result.rule() == verdict.rule && result.subject().ends_with(verdict.subject);
          });
      const v1::RuleResult result = found == guidance.results().end() ? v1::RuleResult() : *found;
      EXPECT_EQ(result.outcome(), verdict.outcome);
      EXPECT_NEAR(result.actual(), verdict.actual, verdict.tolerance);
    }
    return guidance;
  }

  static std::vector<double> ActualsOf(const v1::Guidance& guidance, const std::string& rule,
                                       v1::RuleOutcome outcome) {
    std::vector<double> actuals;
    for (const v1::RuleResult& result : guidance.results()) {
      if (result.rule() == rule && result.outcome() == outcome) actuals.push_back(result.actual());
    }
    return actuals;
  }
};

TEST_F(CorpusViewsTest, TheVendorsVerdictsOnUnitsAndTheDeviceFollowFromTheTimelineAlone) {
  Shell("fabscope upload --project c " +
        (runs() / "ku3-cnn-2-sdaccel-2016.2/sdaccel_timeline_trace.csv").string());
  const v1::Guidance guidance =
      ExpectVerdicts("", {{"CU_UTIL", "conv1_1", kNotMet, 0.953198, 0.001},
                          {"CU_UTIL", "fc1_1", kNotMet, 5.691051, 0.001},
                          {"CU_UTIL", "fc2_1", kNotMet, 0.083135, 0.001},
                          {"CU_UTIL", "load_model_ocm_1", kNotMet, 0.753325, 0.001},
                          {"CU_UTIL", "max_pool1_1", kNotMet, 0.834367, 0.001},
                          {"CU_UTIL", "max_pool2_1", kNotMet, 0.190100, 0.001},
                          {"CU_UTIL", "softmax_layer_1", kNotMet, 0.010453, 0.001},
                          {"CU_UTIL", "conv2_1", kMet, 64.5, 0.05},
                          {"DEVICE_UTIL", "", kMet, 203.154023, 0.02}});
  for (const char* rule : {"UNUSED_CUS", "OVERUSED_CUS"}) {
    const std::vector<double> calls = ActualsOf(guidance, rule, kMet);
    EXPECT_EQ(std::reduce(calls.begin(), calls.end()), 140);
  }
}

TEST_F(CorpusViewsTest, APortOf2016CanWinOnlyTheTimeOfItsTransfers) {
  const v1::Guidance guidance = ExpectVerdicts("ku3-cnn-2-sdaccel-2016.2", {});
  const auto reads =
      std::ranges::find(guidance.results(), "KERNEL_READ_TRANSFER_SIZE", &v1::RuleResult::rule);
  ASSERT_NE(reads, guidance.results().end());
  EXPECT_NEAR(reads->max_gain_ms(), 21385 * 229.134e-6, 0.01);
}

TEST_F(CorpusViewsTest, WorkedCasesComeOutAsWorked) {
  // The clock of these boards ran at half its rate, so a unit was busy for twice its counted time.
  ExpectVerdicts("ultra96-mmult-4-two-cu-2020.1",
                 {{"KERNEL_PORT_DATA_WIDTH", "1/m_axi_p1", kNotMet, 32},
                  {"KERNEL_READ_TRANSFER_SIZE", "1/m_axi_p1", kNotMet, 0.004, 1e-9},
                  {"KERNEL_READ_TRANSFER_UTIL", "1/m_axi_p1", kNotMet, 0.77},
                  {"KERNEL_WRITE_TRANSFER_SIZE", "1/m_axi_p2", kMet, 1.024},
                  {"KERNEL_WRITE_TRANSFER_UTIL", "1/m_axi_p2", kMet, 19.6, 0.05},
                  {"CU_UTIL", "_1", kMet, 2 * 21.5, 2 * 0.05},
                  {"CU_UTIL", "_2", kMet, 2 * 39.8, 2 * 0.05},
                  {"KERNEL_READ_TRANSFER_AMOUNT_MAX", "", kNotMet, 32}});
  ExpectVerdicts("ultra96-mmult-1-2020.1", {{"CU_UTIL", "", kNotMet, 2 * 0.745},
                                            {"PLRAM_USAGE", "", v1::RULE_OUTCOME_NO_DATA}});
  ExpectVerdicts("u280-vadd-2-hbm-axi-trace-2022.1",
                 {{"KERNEL_READ_TRANSFER_SIZE", "", kMet, 1.024},
                  {"KERNEL_READ_TRANSFER_UTIL", "", kMet, 68.7, 0.05},
                  {"CU_UTIL", "", kMet, 77.8, 0.05},
                  {"KERNEL_READ_TRANSFER_AMOUNT_MAX", "", kNotMet, 6.4}});
  ExpectVerdicts("f1-mmult-device-trace-2020.1", {{"KERNEL_READ_TRANSFER_UTIL", "", kMet, 100},
                                                  {"KERNEL_WRITE_TRANSFER_UTIL", "", kNotMet, 8.55},
                                                  {"CU_UTIL", "", kNotMet, 9.6, 0.05}});
  Shell("fabscope rules KERNEL_WRITE_TRANSFER_UTIL --project c --threshold 5");
  ExpectVerdicts("", {{"KERNEL_WRITE_TRANSFER_UTIL", "", kMet, 8.55}});
  const v1::Guidance motor =
      ExpectVerdicts("edge-motor-model-all-traces-2022.2",
                     {{"KERNEL_READ_TRANSFER_SIZE", "gmem0", kNotMet, 0.004, 1e-9},
                      {"KERNEL_READ_TRANSFER_SIZE", "gmem1", kNotMet, 0.016, 1e-9},
                      // Its trace has a single read, which cannot be merged.
                      {"HOST_READ_TRANSFER_SIZE", "", kMet, 0.004, 1e-9},
                      {"HOST_WRITE_TRANSFER_SIZE", "", kNotMet, 0.01, 1e-9}});
  EXPECT_EQ(ActualsOf(motor, "KERNEL_PORT_DATA_WIDTH", kNotMet), std::vector<double>(9, 32));
  const v1::Guidance canny = ExpectVerdicts(
      "kv260-canny-native-2025.2", {{"TRACE_BUFFER_FULL", "", kNotMet, 1},
                                    {"KERNEL_WRITE_TRANSFER_SIZE", "", kNotMet, 0.512, 1e-9}});
  EXPECT_THAT(ActualsOf(canny, "CU_UTIL", kMet), ::testing::ElementsAre(::testing::Le(100)));
  ExpectVerdicts("u280-graph-0-no-kernel-2021.1",
                 {{"DEVICE_UTIL", "", kNotMet},
                  {"UNUSED_CUS", "", kNotMet},
                  {"HOST_MIGRATE_MEM", "", kNotMet},
                  {"OBJECTS_RELEASED", "", kNotMet},
                  {"INI_INEFFECTIVE", "device_trace=fine", kNotMet, 1}});
  ExpectVerdicts("u55c-facile-1-2022.1",
                 {{"KERNEL_COUNT", "", kNotMet, 25},
                  {"SERIAL_ENQUEUES", "", kNotMet, 100},
                  {"COMMAND_QUEUE_ORDER", "", kNotMet, 4},
                  {"KERNEL_READ_TRANSFER_SIZE", "", v1::RULE_OUTCOME_NO_DATA},
                  {"KERNEL_WRITE_TRANSFER_UTIL", "", v1::RULE_OUTCOME_NO_DATA},
                  {"UNUSED_CUS", "", v1::RULE_OUTCOME_NO_DATA},
                  {"CU_UTIL", "", v1::RULE_OUTCOME_NO_DATA}});
}

TEST_F(CorpusViewsTest, EveryEdgeOfEveryPayloadResolves) {
  int designs = 0;
  for (const auto& entry : std::filesystem::directory_iterator(runs())) {
    if (!entry.is_directory()) continue;
    SCOPED_TRACE(entry.path());
    const v1::Run run = UploadRun(entry.path().filename());
    const auto index = std::ranges::find_if(run.files(), [](const v1::RunFile& file) {
      return file.format() == "xrt_run_summary" && file.use() == v1::FILE_USE_IMPORTED;
    });
    if (index == run.files().end()) continue;
    // jq finds each edge's ends by itself.
    const std::string expected =
        Shell("jq -j '.. | .payload_16bitEnc? // empty' '" +
              (entry.path() / index->path()).string() + R"sh(' | tr a-f A-F | basenc -d --base16 |
        jq -r '.system_diagram_metadata | .xsa.device_topology as $banks | .xclbin.user_regions[] | . as $region |
          .connectivity[] | select(.node2.type == "memory") | . as $edge |
          ($region.compute_units[] | select(.id == $edge.node1.id)) as $unit |
          ($region.kernels[] | select(.name == $unit.kernel_name).arguments[] | select(.id == $edge.node1.kernel_argument_id)) as $argument |
          "\($unit.cu_name) \($argument.name) \($argument.port) \($banks[] | select(.id == $edge.node2.id) | .spTag // .tag)"' | sort)sh");
    if (expected.empty()) continue;
    ++designs;
    EXPECT_EQ(std::ranges::count(run.diagnostics(), "bad_part", &v1::Diagnostic::code), 0);
    EXPECT_EQ(
        Shell(
            R"sh(fabscope diagram c/latest --format json | jq -r '.designs[].computeUnits[] | .name as $unit |
                  .arguments[] | "\($unit) \(.name) \(.port) \(.memories[])"' | sort)sh"),
        expected);
  }
  EXPECT_GE(designs, 24);
  EXPECT_THAT(Shell("fabscope diagram c/u280-vadd-2-hbm-axi-trace-2022.1"),
              ::testing::ContainsRegex(
                  "M_AXI_GMEM1 +512 +in2 +HBM.4:7. +read +6250 +6.400 +13223.100 +68.7"));
}

}  // namespace
}  // namespace fabscope::testing
