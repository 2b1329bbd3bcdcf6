// Clients and files that misbehave, and calls that meet one another.
#include <csignal>

#include "tests/e2e/harness.h"

namespace fabscope::testing {
namespace {

using ::testing::HasSubstr;

using RobustnessTest = EndToEndTest;

// `hold TABLE` keeps writers from it until `release`, and `hold TABLE ACCESS` readers too.
// `await COMMAND` waits for its success.
constexpr const char* kWaitingTools = R"sh(
    sql() { psql -XAtq -h "$PWD/data/postgres" -p 5432 -U fabscope postgres "$@"; }
    export -f sql
    await() { timeout 60 bash -c "until $1; do sleep 0.1; done"; }
    counted() { await "curl -s $HTTP/metrics | grep -q '$1'"; }
    blocked() { await "sql -c 'SELECT count(*) FROM pg_locks WHERE NOT granted' | grep -qx $1"; }
    hold() {
      sql -c "BEGIN; LOCK $1 IN $2 EXCLUSIVE MODE" -c '\! touch locked; timeout 100 sh -c "until [ -e go ]; do sleep 0.1; done"' -c COMMIT &
      await '[ -e locked ]'
    }
    release() { touch go; }
    trap release EXIT
)sh";

TEST_F(RobustnessTest, IdleSlowAndStalledClientsStarveNoOther) {
  StopServer(SIGTERM);
  StartServer({"--limit",
               "concurrent_imports=1,concurrent_queries=1,database_connections=2,queue_seconds=60,"
               "drain_seconds=1"});
  Shell(std::string(kWaitingTools) + R"sh(
      cp -r "$SAMPLES/frames" run; head -c 40M /dev/urandom >run/big.bin; fabscope upload run --include '*.bin' --project p --name r
      http=${HTTP#http://}
      connect() { exec {socket}<>"/dev/tcp/${1%:*}/${1#*:}"; printf %b "$2" >&$socket; }
      for _ in {1..100}; do
        connect $FABSCOPE_SERVER ''; connect $FABSCOPE_SERVER 'PRI * HTTP/2.0\r\n'; connect $http ''
        connect $http 'POST /fabscope.v1.RunService/ListProjects HTTP/1.1\r\nHost: localhost\r\nContent-Length: 900\r\n\r\n{'
      done
      message=$(jq -rn '{run: "projects/p/runs/r", path: "big.bin"} | @uri')
      for _ in {1..8}; do connect $http "GET /fabscope.v1.RunService/DownloadFile?message=$message HTTP/1.1\r\nHost: localhost\r\n\r\n"; done
      counted 'fabscope_running_calls 8'
      fabscope upload "$SAMPLES/frames" --project p --name s --timeout 50; fabscope diff p/r p/s --timeout 50
      curl -sf --max-time 50 --json {} $HTTP/fabscope.v1.RunService/ListProjects
      counted 'fabscope_running_calls 8')sh");
  Shell(std::string(kWaitingTools) + "counted 'fabscope_running_calls 0'");
}

TEST_F(RobustnessTest, CallsWaitForADatabaseConnectionRatherThanOpenMore) {
  EXPECT_THAT(Refusal("fabscope-server --limit database_connections=4"),
              HasSubstr("above concurrent_imports"));
  StopServer(SIGTERM);
  StartServer({"--limit", "database_connections=5"});
  EXPECT_EQ(Shell(std::string(kWaitingTools) + R"sh(
      hold uploads
      for n in {1..12}; do fabscope upload "$SAMPLES/frames" --project p --name r$n --retries 0 >/dev/null & clients="$clients $!"; done
      counted 'fabscope_running_calls 12'; blocked 5; release
      for client in $clients; do wait $client; done
      sql -c 'SELECT count(*) FROM runs')sh"),
            "12\n");
}

TEST_F(RobustnessTest, AnImportStopsWhenItsCallTimesOut) {
  EXPECT_THAT(Shell(std::string(kWaitingTools) + R"sh(
      fabscope-bench generate 100000 1 0 >t.csv; hold imports
      fabscope upload t.csv --project p --timeout 3 --retries 0 && exit 1
      release; counted 'method="FinishUpload",outcome="cancelled"')sh"),
              HasSubstr("--timeout"));
  EXPECT_EQ(Sql("SELECT (SELECT count(*) FROM runs) + (SELECT count(*) FROM chunks)"), "0\n");
}

TEST_F(RobustnessTest, AStatementEndsWithItsCall) {
  Shell(std::string(kWaitingTools) + R"sh(
      hold projects ACCESS
      curl -s --json {} $HTTP/fabscope.v1.RunService/ListProjects & web=$!
      fabscope projects & command=$!
      counted 'fabscope_running_calls 2'; kill $web $command
      counted 'method="ListProjects",outcome="cancelled"} 2'; blocked 0)sh");
}

TEST_F(RobustnessTest, AServerWithAllConnectionsInUseIsReadyAndDownloadsWaitForIt) {
  Shell(R"(fabscope upload "$SAMPLES/frames" --project p --name r)");
  StopServer(SIGTERM);
  StartServer({"--limit", "database_connections=2,concurrent_imports=1,queue_seconds=1"});
  EXPECT_EQ(Shell(std::string(kWaitingTools) + R"sh(
      hold uploads
      for n in 1 2; do fabscope upload --metric a=$n --project p >/dev/null 2>&1 & done
      blocked 2; fabscope export p/r --output trace.json 2>log & client=$!
      counted 'method="ExportTrace",outcome="busy"} 3'; curl -s $HTTP/readyz
      release; wait $client; wait; jq -e .traceEvents trace.json >/dev/null)sh"),
            "ready\n");
}

TEST_F(RobustnessTest, AStoppingServerEndsItsCallsOnBothPortsAndTakesNoNewOne) {
  Shell(R"(fabscope upload --project p --metric a=1)");
  StopServer(SIGTERM);
  EXPECT_EQ(Shell(std::string(kWaitingTools) + R"sh(
      coproc { exec fabscope-server --data-dir data --grpc $FABSCOPE_SERVER --http ${HTTP#http://} 2>log; }; server=$!; read -r <&${COPROC[0]}
      list() { curl -s --json {} $HTTP/fabscope.v1.RunService/ListProjects; }
      hold projects ACCESS; list >web & web=$!; fabscope projects >command & command=$!
      counted 'fabscope_running_calls 2'; kill $server; await 'grep -q stopping log'
      await "curl -s --max-time 1 --json {} $HTTP/fabscope.v1.RunService/ListProjects | grep -q 'is stopping'"
      release; wait $web; wait $command; wait $server; jq -r '.projects[].name' web; grep -cw p command)sh"),
            "projects/p\n1\n");
}

TEST_F(RobustnessTest, UnfinishedBodiesShareABoundAndStarveNoQuery) {
  StopServer(SIGTERM);
  StartServer({"--limit", "request_bytes=4000000"});
  EXPECT_THAT(Shell(std::string(kWaitingTools) + R"sh(
      http=${HTTP#http://}; list=/fabscope.v1.RunService/ListProjects
      for _ in {1..16}; do
        exec {socket}<>"/dev/tcp/${http%:*}/${http#*:}"
        printf "POST $list HTTP/1.1\r\nHost: localhost\r\nContent-Length: 4000000\r\n\r\n%3995000s" >&$socket
      done
      printf '{%100000s}' >large
      await "curl -s --json @large $HTTP$list | grep -q 'other large requests'"
      curl -sf --json {} $HTTP$list; exec {socket}>&-
      await "curl -sf --json @large $HTTP$list")sh"),
              HasSubstr("{"));
  EXPECT_THAT(Refusal("fabscope-server --limit request_bytes=1000000"), HasSubstr("one piece"));
}

TEST_F(RobustnessTest, ASpoolPassesOverAnotherProjectsRunAndReportsADeadToken) {
  EXPECT_EQ(Shell(R"sh(
      fabscope upload --project q --metric a=1 --spool spool --retries 0 --ca-file /dev/null --server grpcs://$FABSCOPE_SERVER >log 2>&1
      admin=$(fabscope-server --data-dir data create-admin-token 2>log)
      export FABSCOPE_TOKEN=$(FABSCOPE_TOKEN=$admin fabscope token create --role upload --project p 2>log)
      fabscope upload --project p --metric a=1 --spool spool 2>log | grep -c ^Stored; grep -c 'another token' log
      FABSCOPE_TOKEN=${admin}0 fabscope upload --project p --metric a=2 --spool spool >log 2>&1 || echo $?
      FABSCOPE_TOKEN=$admin fabscope flush --spool spool --format json | jq '.runs | length')sh"),
            "1\n1\n2\n2\n");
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
  EXPECT_THAT(Refusal(std::string(kWaitingTools) + R"sh(
      hold import_parts; fabscope reimport p/r & client=$!
      blocked '[1-9]'; fabscope prune --project p --keep-days 1; release; wait $client)sh"),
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
  EXPECT_THAT(Shell(R"sh(
      export FABSCOPE_TOKEN=$(fabscope-server --data-dir data create-admin-token 2>log)
      coproc { exec fabscope-server --data-dir data --grpc $FABSCOPE_SERVER --http 127.0.0.1:0 2>>log; }; server=$!; read -r <&${COPROC[0]}
      reader=$(fabscope token create --role read --project p 2>/dev/null)
      FABSCOPE_TOKEN=$reader fabscope delete p/r 2>/dev/null || fabscope token revoke 2 >/dev/null
      FABSCOPE_TOKEN=$reader fabscope projects 2>/dev/null || kill $server
      wait $server; grep -c "${reader:9}" log || grep ^time= log | grep -v upkeep_done | cut -d' ' -f3-)sh"),
              ::testing::MatchesRegex(
                  "0\nevent=token_created id=1 [^\n]*\nevent=token_created id=2 [^\n]* token=1\n"
                  "event=call_failed [^\n]*\"forbidden\"[^\n]* token=2\nevent=token_revoked[^\n]*\n"
                  "event=call_failed [^\n]*was revoked[^\n]* token=2\nevent=stopping\n"));
}

}  // namespace
}  // namespace fabscope::testing
