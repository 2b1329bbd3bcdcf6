// `guidance`, `rules`, `diagram` and `functions`, on the project's own samples.
#include <fmt/format.h>

#include "fabscope/v1/diagram.pb.h"
#include "fabscope/v1/function.pb.h"
#include "fabscope/v1/guidance.pb.h"
#include "tests/e2e/harness.h"

namespace fabscope::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class ViewsTest : public EndToEndTest {
 protected:
  // As tests/fixtures/xclbin describes it.
  void ExpectChain(const std::string& xclbin) {
    Shell("fabscope upload --project p " + xclbin);
    const v1::Design design = Ask<v1::Diagram>("diagram p/latest").designs().at(0);
    EXPECT_EQ(design.platform(), "example_card_shell_1");
    std::vector<std::string> parts;
    for (const v1::Memory& memory : design.memories())
      parts.push_back(fmt::format("{} {:#x} {:#x} {}", memory.name(), memory.size_bytes() >> 10,
                                  memory.base_address(), memory.used()));
    for (const v1::ComputeUnit& unit : design.compute_units()) {
      parts.push_back(fmt::format("{}:{} {:#x} {} bits", unit.kernel(), unit.name(),
                                  unit.base_address(), unit.ports(0).width_bits()));
      for (const v1::KernelArgument& argument : unit.arguments()) {
        for (const std::string& memory : argument.memories())
          parts.push_back(argument.name() + " " + argument.port() + " " + memory);
      }
    }
    for (const v1::Stream& stream : design.streams())
      parts.push_back(fmt::format("{}/{} {}/{}", stream.source(), stream.source_port(),
                                  stream.target(), stream.target_port()));
    for (const v1::DesignClock& clock : design.clocks())
      parts.push_back(fmt::format("{} {}", clock.name(), clock.achieved_mhz()));
    EXPECT_THAT(parts,
                ElementsAre("HBM[0] 0x40000 0x0 true", "HBM[1] 0x40000 0x10000000 true",
                            "DDR[0] 0x1000000 0x4000000000 false",
                            "DDR[1] 0x1000000 0x8000000000 true", "PLRAM[0] 0x80 0x200000000 true",
                            "drain:drain_1 0x1400000 32 bits", "result M_AXI_OUT DDR[1]",
                            "totals M_AXI_OUT PLRAM[0]", "feed:feed_1 0x1410000 512 bits",
                            "source M_AXI_GMEM HBM[0]", "source M_AXI_GMEM HBM[1]",
                            "feed_1/SAMPLES drain_1/INPUT", "DATA_CLK 287", "KERNEL_CLK 500"));
  }
};

TEST_F(ViewsTest, AnXclbinThatXclbinutilWroteReadsBackAsItWasWritten) {
  ExpectChain("$SOURCE/tests/fixtures/xclbin/chain.xclbin");
  if (Try("xclbinutil --version").output.find("XRT Build Version") == std::string::npos) return;
  Shell("$SOURCE/tests/fixtures/xclbin/renew.sh fresh.xclbin");
  ExpectChain("fresh.xclbin");
}

TEST_F(ViewsTest, GraphvizDrawsTheDiagramAndNamesInItStayText) {
  Shell(
      R"(LC_ALL=C sed 's/feed:feed_1/feed:"\\N\&];/' $SOURCE/tests/fixtures/xclbin/chain.xclbin >odd.xclbin
           fabscope upload odd.xclbin --project p --name odd
           fabscope upload $SAMPLES/fir-synthetic --project p --name fir
           fabscope upload $SAMPLES/frames --project p --name frames)");
  EXPECT_THAT(Shell("fabscope diagram p/odd --format dot | dot -Tsvg"),
              HasSubstr(R"(>&quot;\N&amp;];</text>)"));
  EXPECT_THAT(Shell("fabscope diagram p/fir --format dot | dot -Tsvg"),
              AllOf(HasSubstr("8 calls"), Not(HasSubstr("DDR[1]"))));
  EXPECT_THAT(Shell("fabscope diagram p/fir --format dot --unused-memory"), HasSubstr("DDR[1]"));
  EXPECT_THAT(Refusal("fabscope diagram p/frames"), HasSubstr("name the xclbin too"));
  EXPECT_THAT(Refusal("fabscope summary p/fir --format dot"), HasSubstr("only `diagram`"));
}

TEST_F(ViewsTest, AProjectChangesAndMutesRulesForItselfAndLinksAndWindowsWork) {
  Shell("for p in p q; do fabscope upload $SAMPLES/fir-synthetic --project $p; done");
  const auto stalls = [&](const std::string& project) {
    const auto guidance = Ask<v1::Guidance>("guidance " + project + "/latest");
    const auto found = std::ranges::find(guidance.results(), "CU_STALLS", &v1::RuleResult::rule);
    return found == guidance.results().end() ? v1::RuleResult() : *found;
  };
  EXPECT_EQ(stalls("p").outcome(), v1::RULE_OUTCOME_NOT_MET);
  EXPECT_NEAR(stalls("p").max_gain_ms(), 2.78, 1e-9);
  EXPECT_THAT(Shell("curl -sf " + stalls("p").link()),
              AllOf(HasSubstr("Met if below 10 %"), HasSubstr("dataflow")));
  EXPECT_THAT(Shell("fabscope spans p/latest $(fabscope guidance p/latest | sed -n 's/.*On the "
                    "timeline://p' | head -1)"),
              HasSubstr("Stall"));

  Shell(
      "fabscope rules cu_stalls --project p --threshold 20; fabscope rules CU_STALLS --project p "
      "--mute");
  EXPECT_EQ(stalls("p").rule(), "");
  Shell("fabscope rules CU_STALLS --project p --unmute");
  EXPECT_EQ(stalls("p").outcome(), v1::RULE_OUTCOME_MET);
  EXPECT_EQ(stalls("q").outcome(), v1::RULE_OUTCOME_NOT_MET);
  Shell("fabscope rules CU_STALLS --project p --reset");
  EXPECT_EQ(stalls("p").threshold(), 10);
  EXPECT_THAT(Refusal("fabscope rules NONE --project p --mute"), HasSubstr("no rule 'NONE'"));
  EXPECT_THAT(Refusal("fabscope rules CU_UTIL --project p --threshold nan"),
              HasSubstr("a number from 0 up"));
  EXPECT_THAT(Refusal("fabscope rules CU_UTIL --project r --mute"), HasSubstr("no project 'r'"));
}

TEST_F(ViewsTest, FunctionsOfACppProgramHaveTheirSourceNamesAndLongListsComeWhole) {
  Shell(
      R"(printf 'namespace dsp {\ntemplate <int N> int tap(int x) { return x * N; }\n}\nint main() { return dsp::tap<3>(0); }\n' >a.cc
           g++ -pg -g a.cc; ./a.out; fabscope upload a.out gmon.out --project p
           mkdir big; fabscope-bench program 12000 big; fabscope upload big --project q)");
  const v1::Function tap =
      Ask<v1::ListFunctionsResponse>("functions p/latest --find tap").functions().at(0);
  EXPECT_EQ(tap.name(), "int dsp::tap<3>(int)");
  EXPECT_EQ(std::pair(tap.calls(), tap.line()), std::pair(1L, 2));
  EXPECT_THAT(Shell("fabscope functions p/latest --calls"),
              AllOf(HasSubstr("parent"), HasSubstr("With only 0 samples")));
  EXPECT_EQ(Shell("fabscope functions q/latest --format csv 2>/dev/null | sort -u | wc -l"),
            "12001\n");
  EXPECT_EQ(
      Shell(
          R"sh(ask() { curl -sf --json "{\"run\": \"projects/q/runs/latest\", $1}" "$HTTP/fabscope.v1.FunctionService/ListFunctions"; }
                       token=$(ask '"pageSize": 11990' | jq .nextPageToken)
                       ask "\"pageToken\": $token" | jq -c '[(.functions | length), .nextPageToken]')sh"),
      "[10,\"\"]\n");
  EXPECT_THAT(Shell("fabscope summary q/latest"),
              AllOf(HasSubstr("Flat profile"), Not(HasSubstr("xrt.ini"))));
}

}  // namespace
}  // namespace fabscope::testing
