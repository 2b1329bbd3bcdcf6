#include <csignal>
#include <fstream>
#include <sstream>

#include <re2/re2.h>

#include "tests/e2e/harness.h"

namespace fabscope::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

using ServerTest = EndToEndTest;

TEST_F(ServerTest, RunsSurviveKillingTheServerOrItsDatabase) {
  const std::string summary =
      Shell(R"(fabscope upload "$SAMPLES/frames" --project p >log; fabscope summary p/latest)");
  StopServer(SIGKILL);
  StartServer();
  EXPECT_EQ(Shell("fabscope summary p/latest"), summary);
  Shell(
      R"sh(kill -9 "$(head -1 data/postgres/data/postmaster.pid)"; fabscope upload --project q --metric x=1 --retries 8)sh");
  EXPECT_EQ(Shell("fabscope summary p/latest"), summary);
}

// With --list-limits, the server stops after it has read its flags.
TEST_F(ServerTest, EveryHelpHasAnExampleThatParses) {
  EXPECT_THAT(Shell(Script("server_examples")), HasSubstr("create-admin-token"));
}

TEST_F(ServerTest, RefusesToStartWhereItWouldDoHarm) {
  const std::string start = "timeout 60 fabscope-server --http 127.0.0.1:0 ";
  EXPECT_THAT(Refusal(start + "--grpc 127.0.0.1:0 --data-dir data"),
              HasSubstr("another fabscope-server"));
  EXPECT_THAT(Refusal(start + "--grpc 0.0.0.0:0 --data-dir other"), HasSubstr("only on loopback"));
  EXPECT_THAT(Refusal(start + "--grpc $FABSCOPE_SERVER --data-dir other"),
              HasSubstr("cannot listen"));
  Sql("INSERT INTO migrations VALUES (999)");
  StopServer(SIGTERM);
  EXPECT_THAT(Refusal(start + "--grpc 127.0.0.1:0 --data-dir data"),
              HasSubstr("newer fabscope-server"));
}

TEST_F(ServerTest, UsesATeamsOwnDatabase) {
  Sql("CREATE DATABASE team");
  EXPECT_THAT(
      Shell(
          R"(read -r _ grpc _ < <(exec fabscope-server --data-dir unused --grpc 127.0.0.1:0 --http 127.0.0.1:0 \
        --database "postgresql://fabscope@:5432/team?host=$PWD/data/postgres" 2>team.log); trap "kill $!" EXIT
      fabscope upload "$SAMPLES/frames" --project p --server "${grpc#grpc=}")"),
      HasSubstr("Stored"));
  EXPECT_EQ(Sql("SELECT count(*) FROM runs;\n\\c team\nSELECT count(*) FROM runs"), "0\n1\n");
}

TEST_F(ServerTest, TheQuickStartPrintsTheRealSampleAndKeepsItOverARestart) {
  const std::string quick_start = R"sh(
      export FABSCOPE_BIN=$(dirname "$(command -v fabscope)") FABSCOPE_DATA_DIR=quick FABSCOPE_GRPC=127.0.0.1:0 FABSCOPE_HTTP=127.0.0.1:0
      : >log; "$SOURCE/deploy/quickstart.sh" >log &
      timeout 100 sh -c 'until grep -q "^Serving" log; do sleep 0.1; done'; kill $!; wait $!; cat log)sh";
  EXPECT_THAT(Shell(quick_start),
              AllOf(HasSubstr("Stored: 5 files"), ::testing::ContainsRegex("xrt::bo::sync +30 ")));
  EXPECT_THAT(Shell(quick_start), HasSubstr("Already stored: 5 files, 137 spans"));
}

TEST_F(ServerTest, TheStandardHealthServiceAnswers) {
  if (!Has("grpcurl")) GTEST_SKIP() << "grpcurl is not on PATH";
  EXPECT_THAT(Shell("grpcurl -plaintext $FABSCOPE_SERVER grpc.health.v1.Health/Check"),
              HasSubstr("SERVING"));
}

TEST_F(ServerTest, TheGatewayRefusesOtherSitesAndBadRequests) {
  for (const auto& [arguments, status] : std::map<std::string, std::string>{
           {"--json {} -H \"Origin: $HTTP\"", "200"},
           {"--json {} -H 'Host: elsewhere.example'", "403"},
           {"--json {} -H 'Origin: http://elsewhere.example'", "403"},
           {"-d {}", "415"},
           {"--json '{\"typo\": 1}'", "400"},
           {"--json '{\"pageToken\": \"x\"}'", "400"},
           {"--json @<(head -c 17000000 /dev/zero)", "413"}}) {
    EXPECT_EQ(Shell("curl -s -o body -w '%{http_code}' $HTTP/fabscope.v1.RunService/ListProjects " +
                    arguments),
              status)
        << arguments;
  }
  EXPECT_THAT(Shell("curl -si $HTTP/fabscope.v1.RunService/DeleteRun"), HasSubstr(" 405 "));
  EXPECT_THAT(Shell("curl -si $HTTP/fabscope.v1.RunService/GetRun --json '{\"name\": "
                    "\"projects/none/runs/r\"}'"),
              AllOf(HasSubstr("\"not_found\""), HasSubstr("ERROR_REASON_NOT_FOUND")));
  EXPECT_THAT(Shell("curl -si $HTTP/projects/none/runs/r"),
              HasSubstr("Content-Security-Policy: default-src 'none'"));
}

TEST_F(ServerTest, ARunGoesUpAndDownOverHttpAndEachCallMayBeRepeated) {
  const std::string call =
      R"(call() { curl -s --json "$2" $HTTP/fabscope.v1.UploadService/$1; }; cp "$SAMPLES/frames/summary.csv" s; u=projects/p/uploads/u1
  )";
  EXPECT_THAT(Shell(call + R"sh(for _ in 1 2; do
      call CreateUpload "{\"parent\": \"projects/p\", \"requestId\": \"u1\", \"files\": [{\"path\": \"s\", \"sizeBytes\": $(wc -c <s)}]}"; done
      call FinishUpload "{\"name\": \"$u\"}")sh"),
              HasSubstr("0 of its 1 pieces"));
  EXPECT_EQ(
      Shell(
          call +
          R"sh(for _ in 1 2; do call WritePiece "{\"upload\": \"$u\", \"plain\": \"$(base64 -w0 s)\"}"
      call FinishUpload "{\"name\": \"$u\"}" | jq .alreadyStored; done)sh"),
      "{}false\n{}true\n");
  EXPECT_THAT(
      Shell(R"(printf '\0\0\0\0\x2b{"run":"projects/p/runs/latest","path":"s"}' |
      curl -s --data-binary @- -H 'Content-Type: application/connect+json' $HTTP/fabscope.v1.RunService/DownloadFile)"),
      AllOf(HasSubstr("\"filename\":\"s\""), ::testing::EndsWith(std::string("\2\0\0\0\2{}", 7))));
}

TEST_F(ServerTest, AMalformedStreamEndsWithItsError) {
  EXPECT_THAT(
      Shell(
          R"(curl -s -w ' %{http_code}' -d '{}' -H 'Content-Type: application/connect+json' $HTTP/fabscope.v1.RunService/DownloadFile)"),
      AllOf(HasSubstr("invalid_argument"), ::testing::EndsWith("} 200")));
}

TEST_F(ServerTest, TheIncludeCheckNoticesAnIncludeThatPointsBack) {
  const Outcome outcome = Try(
      R"(cp -r "$SOURCE"/{base,client,present,server,signatures} .; "$SOURCE/tools/check_includes.sh" .
      echo '#include "server/store/runs.h"' >>server/analysis/trace/layers.cc; "$SOURCE/tools/check_includes.sh" .)");
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.output, HasSubstr("analysis uses only the catalog and model"));
}

}  // namespace
}  // namespace fabscope::testing
