#include <csignal>

#include <fmt/core.h>

#include "fabscope/v1/run.pb.h"
#include "tests/e2e/harness.h"
#include "tests/support/memory_run.h"

namespace fabscope::testing {
namespace {

using ::testing::HasSubstr;

using QueryTest = EndToEndTest;

TEST_F(QueryTest, TheRealXrtsRunHasTheProgramsCounts) {
  Shell(
      R"sh(mkdir xrt run; ln -s "/usr/lib/$(gcc -print-multiarch)" xrt/lib; cd run; printf '[Debug]\nnative_xrt_trace=true\n' >xrt.ini
           XCL_EMULATION_MODE=noop XILINX_XRT=$PWD/../xrt frames 37; fabscope upload . --project p)sh");
  for (const char* source : {"reported", "trace"}) {
    std::map<std::string, double> values;
    const auto list =
        Ask<v1::ListMetricsResponse>(std::string("metrics p/latest --source ") + source);
    for (const v1::Metric& metric : list.metrics())
      values[metric.name() + " " + metric.subject()] = metric.value();
    EXPECT_EQ(values["transfer.transfers WRITE"], 37) << source;
    EXPECT_EQ(values["transfer.transfers READ"], 18) << source;
    EXPECT_EQ(values["api.calls xrt::bo::sync"], 55) << source;
    EXPECT_EQ(values["range.count filter"], 37) << source;
    EXPECT_EQ(values["event.count key frame"], 8) << source;
    EXPECT_GE(values["range.total_ms filter"], 73) << source;
  }
}

TEST_F(QueryTest, RunsAreFilteredAndPaged) {
  Shell(R"(export FABSCOPE_PROJECT=p
           fabscope upload --metric x=1 --name a --order 010 --branch main --label board=u50
           fabscope upload --metric x=2 --name b --test "it's; \"odd\"" --failed
           fabscope upload --metric x=3 --name c --order 3 --branch main)");
  for (const auto& [filter, names] :
       std::map<std::string, std::string>{{"", "b a c"},
                                          {"branch = main AND order >= 10", "a"},
                                          {"labels.board != u50", "b c"},
                                          {"status=failed", "b"},
                                          {R"(test = "it's; \"odd\"")", "b"},
                                          {"branch:ai and create_time > 2020-01-01", "a c"},
                                          {"test:%", ""}}) {
    EXPECT_EQ(Shell(fmt::format("read -r filter <<'END'\n{}\nEND\nfabscope runs --project p "
                                "--filter \"$filter\" --format json |"
                                "jq -j '[.runs[].name[16:]] | join(\" \")'",
                                filter)),
              names)
        << filter;
  }
  EXPECT_EQ(Ask<v1::ListRunsResponse>("runs --project p --limit 2").runs_size(), 2);
  EXPECT_THAT(Refusal("fabscope runs --project p --filter 'colour = red'"),
              HasSubstr("the fields are"));
  EXPECT_EQ(Shell(R"sh(token=; for _ in 1 2 3; do
      curl -sf --json "{\"parent\": \"projects/p\", \"pageSize\": 1, \"pageToken\": \"$token\"}" $HTTP/fabscope.v1.RunService/ListRuns >page
      token=$(jq -r .nextPageToken page); jq -j '.runs[].name[16:]' page; done; echo "[$token]")sh"),
            "bac[]\n");
}

TEST_F(QueryTest, TheCliFetchesEveryPageOfMetrics) {
  Shell("fabscope upload --project p $(seq -f '--metric m%g=0.1' 2100)");
  EXPECT_EQ(Shell("fabscope metrics p/latest --format csv | sort -u | grep -c ',0.1,user'"),
            "2100\n");
}

TEST_F(QueryTest, AWindowIsComputedFromTheStoredSpans) {
  Shell(R"(fabscope upload "$SAMPLES/fir-synthetic" --project p)");
  // The xclbin loads from 5.02 ms to 185.02 ms.
  const auto summary =
      Ask<v1::Summary>("summary p/latest --from 0.1s --to 150000us --track General --name Binary");
  EXPECT_EQ(Figure(summary.tables(), "opencl_api_calls", "clCreateProgramWithBinary", "total_ms"),
            50);
  EXPECT_THAT(Shell("fabscope tracks p/latest"), HasSubstr("Compute Unit fir_1/Executions"));
}

TEST_F(QueryTest, ReimportMendsDamageAndPurgeLeavesNothing) {
  Shell(R"(fabscope upload "$SAMPLES/frames" --project p --name r --metric fps=30)");
  const std::string before = Shell("fabscope summary p/r --from 0; fabscope metrics p/r");
  Sql("UPDATE chunks SET data = set_byte(data, 9, 255 - get_byte(data, 9))");
  // This server still has the sound chunks in its cache.
  StopServer(SIGTERM);
  StartServer();
  EXPECT_THAT(Refusal("fabscope summary p/r --from 0"), HasSubstr("projects/p/runs/r: a chunk"));
  Shell("fabscope reimport p/r");
  EXPECT_EQ(Shell("fabscope summary p/r --from 0; fabscope metrics p/r"), before);

  EXPECT_THAT(Refusal("fabscope delete p/latest"), HasSubstr("its own name"));
  Sql("UPDATE imports SET expire_time = now() WHERE expire_time IS NOT NULL");
  Shell("fabscope delete p/r --purge");
  for (const char* table : {"runs", "deleted_runs", "deleted_points", "uploads", "imports",
                            "file_pieces", "chunks", "import_parts", "points", "series"}) {
    EXPECT_EQ(Sql(std::string("SELECT count(*) FROM ") + table), "0\n") << table;
  }
  EXPECT_THAT(Refusal("fabscope show p/r"), HasSubstr("has no run 'r'"));
}

}  // namespace
}  // namespace fabscope::testing
