// Clients and files that misbehave, and calls that meet one another.
#include <csignal>

#include "tests/e2e/harness.h"

namespace fabscope::testing {
namespace {

using ::testing::HasSubstr;

using RobustnessTest = EndToEndTest;

TEST_F(RobustnessTest, IdleSlowAndStalledClientsStarveNoOther) {
  StopServer(SIGTERM);
  StartServer({"--limit",
               "concurrent_imports=1,concurrent_queries=1,database_connections=2,queue_seconds=60,"
               "drain_seconds=1"});
  Shell(Script("stalled_clients"));
  Shell(Script("tools") + "counted 'fabscope_running_calls 0'");
}

TEST_F(RobustnessTest, CallsWaitForADatabaseConnectionRatherThanOpenMore) {
  EXPECT_THAT(Refusal("fabscope-server --limit database_connections=4"),
              HasSubstr("above concurrent_imports"));
  StopServer(SIGTERM);
  StartServer({"--limit", "database_connections=5"});
  EXPECT_EQ(Shell(Script("more_calls_than_connections")), "12\n");
}

TEST_F(RobustnessTest, AnImportStopsWhenItsCallTimesOut) {
  EXPECT_THAT(Shell(Script("import_times_out")), HasSubstr("--timeout"));
  EXPECT_EQ(Sql("SELECT (SELECT count(*) FROM runs) + (SELECT count(*) FROM chunks)"), "0\n");
}

TEST_F(RobustnessTest, AStatementEndsWithItsCall) { Shell(Script("cancelled_statements")); }

TEST_F(RobustnessTest, AServerWithAllConnectionsInUseIsReadyAndDownloadsWaitForIt) {
  Shell(R"(fabscope upload "$SAMPLES/frames" --project p --name r)");
  StopServer(SIGTERM);
  StartServer({"--limit", "database_connections=2,concurrent_imports=1,queue_seconds=1"});
  EXPECT_EQ(Shell(Script("all_connections_in_use")), "ready\n");
}

TEST_F(RobustnessTest, AStoppingServerEndsItsCallsOnBothPortsAndTakesNoNewOne) {
  Shell(R"(fabscope upload --project p --metric a=1)");
  StopServer(SIGTERM);
  EXPECT_EQ(Shell(Script("stop_during_calls")), "projects/p\n1\n");
}

TEST_F(RobustnessTest, UnfinishedBodiesShareABoundAndStarveNoQuery) {
  StopServer(SIGTERM);
  StartServer({"--limit", "request_bytes=4000000"});
  EXPECT_THAT(Shell(Script("unfinished_bodies")), HasSubstr("{"));
  EXPECT_THAT(Refusal("fabscope-server --limit request_bytes=1000000"), HasSubstr("one piece"));
}

TEST_F(RobustnessTest, ASpoolPassesOverAnotherProjectsRunAndReportsADeadToken) {
  EXPECT_EQ(Shell(Script("spool_of_two_projects")), "1\n1\n2\n2\n");
}

TEST_F(RobustnessTest, NoNameReordersTheLineOfATerminal) {
  EXPECT_THAT(
      Shell(R"(fabscope upload --project p --metric a=1 --test $'a\xe2\x80\xaeb\xe2\x80\xa6' >log
                       fabscope runs --project p)"),
      HasSubstr("a\\u202eb\xe2\x80\xa6"));
}

TEST_F(RobustnessTest, AReimportDoesNotReviveARunThatWasPrunedMeanwhile) {
  Shell(R"(fabscope upload "$SAMPLES/frames" --project p --name r)");
  Sql("UPDATE runs SET create_time = now() - interval '2 days'");
  EXPECT_THAT(Refusal(Script("tools") + R"sh(
      trap release EXIT; hold import_parts; fabscope reimport p/r & client=$!
      await is_anyone_blocked; fabscope prune --project p --keep-days 1; release; wait $client)sh"),
              HasSubstr("has just been pruned"));
  EXPECT_THAT(Shell("fabscope summary p/r; fabscope pin p/r"),
              HasSubstr("does not bring its files"));
}

TEST_F(RobustnessTest, NoArchiveOrDownloadWritesOutsideItsFolder) {
  Shell(
      R"(mkdir -p tmp/deep outside; cp "$SAMPLES/frames/summary.csv" .; echo secret >outside/key; ln -s "$PWD/outside/key" link
      tar -cPf a.tar --transform 's,^summary,../../../outside/summary,' summary.csv link
      echo notes >notes; tar -rPf a.tar --transform "s,^notes,$PWD/outside/absolute.txt," notes
      TMPDIR=$PWD/tmp/deep fabscope upload a.tar --project p --name r --include '*')");
  EXPECT_EQ(Shell("ls outside tmp/deep"), "outside:\nkey\n\ntmp/deep:\n");
  EXPECT_EQ(Shell("fabscope download p/r -o copy >log; ! grep -r secret copy"), "");
  EXPECT_THAT(
      Refusal("mkdir trap; ln -s ../outside trap/outside; fabscope download p/r -o trap --force"),
      HasSubstr("is a link"));
  for (const std::string path : {"../x", "/x", "a/../../x"}) {
    EXPECT_THAT(
        Shell(
            R"(curl -s $HTTP/fabscope.v1.UploadService/CreateUpload --json '{"parent": "projects/p", "requestId": "u", "files": [{"path": ")" +
            path + R"("}]}')"),
        HasSubstr("not a relative path"));
  }
}

TEST_F(RobustnessTest, AnArchiveThatIsABombIsRefusedEarly) {
  // The limit on a file's size ends the command if it unpacks all 8 GiB.
  for (const char* pack :
       {"truncate -s 8G zeros; echo end >>zeros; tar -cSf bomb zeros",
        "head -c 64M <(yes) | zstd -q >part; for _ in {1..128}; do cat part; done >bomb"}) {
    EXPECT_THAT(Refusal(std::string(pack) + "; ulimit -f 400000; fabscope upload bomb --include "
                                            "'*' --project p \"$SAMPLES/frames\""),
                HasSubstr("unpack it yourself"));
  }
}

TEST_F(RobustnessTest, TheLogNamesTheTokenOfARefusedCallAndKeepsToOneLineAnEvent) {
  StopServer(SIGTERM);
  EXPECT_THAT(Shell(Script("log_of_refused_calls")),
              ::testing::MatchesRegex(
                  "0\nevent=token_created id=1 [^\n]*\nevent=token_created id=2 [^\n]* token=1\n"
                  "event=call_failed [^\n]*\"forbidden\"[^\n]* token=2\nevent=token_revoked[^\n]*\n"
                  "event=call_failed [^\n]*was revoked[^\n]* token=2\nevent=stopping\n"));
}

}  // namespace
}  // namespace fabscope::testing
