#include <fmt/core.h>

#include "server/model/limits.h"
#include "tests/e2e/harness.h"

namespace fabscope::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

using OperationsTest = EndToEndTest;

TEST_F(OperationsTest, ProbesAndMetricsFollowTheServerAndItsDatabase) {
  Shell(
      R"(fabscope upload --project p --metric a=1; ! fabscope show p/none; curl -sf $HTTP/metrics >metrics)");
  EXPECT_THAT(Shell("cat metrics"),
              AllOf(HasSubstr(R"(fabscope_calls_total{method="FinishUpload",outcome="ok"} 1)"),
                    HasSubstr(R"(fabscope_calls_total{method="GetRun",outcome="not_found"} 1)")));
  if (Has("promtool")) Shell("promtool check metrics <metrics");

  Sql("CREATE DATABASE team");
  Shell(Script("database_refuses"));
  EXPECT_THAT(
      Shell("grep -m1 -v upkeep_done log"),
      ::testing::MatchesRegex("time=[^ ]+ level=error event=upkeep_failed message=\"[^\n]*\"\n"));
}

TEST_F(OperationsTest, ProbesNoticeADatabaseThatHangs) { Shell(Script("database_hangs")); }

TEST_F(OperationsTest, NoErrorShowsAPartOfTheDatabasesPassword) {
  for (const std::string password : {"hunter%zz", "x@hunter", "hunter/x", "1/hunter"}) {
    EXPECT_THAT(Refusal("FABSCOPE_DATABASE='postgresql://u:" + password +
                        "@127.0.0.1:1/d' fabscope-server"),
                AllOf(HasSubstr("malformed"), Not(HasSubstr("hunter"))));
  }
}

TEST_F(OperationsTest, ADumpOfAnOlderVersionRestoresUnderANewServer) {
  Sql("CREATE DATABASE old");
  Shell(Script("restore_old_dump"));
  StopServer(SIGTERM);
  StartServer();
  EXPECT_THAT(Shell("fabscope projects; fabscope upload --project p --metric a=1"),
              HasSubstr("early"));
}

TEST_F(OperationsTest, TwoServersMigrateTogetherAndStoreOneNameOnce) {
  Sql("CREATE DATABASE team");
  EXPECT_THAT(Shell(Script("two_servers")), ::testing::StartsWith("5 5 5 5\n1\n"));
}

// Citus spreads a table by a column that starts each of its unique keys, and allows it no foreign
// key to or from a table that is not spread.
TEST_F(OperationsTest, TheBulkTablesCanBeDistributed) {
  EXPECT_EQ(Sql(R"(SELECT conrelid::regclass, contype, attname FROM pg_constraint
                     JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
                   WHERE ARRAY[conrelid, confrelid] && '{chunks,file_pieces,import_parts}'::regclass[]::oid[] AND contype != 'n'
                   ORDER BY conrelid::regclass::text)"),
            "chunks|p|import_id\nfile_pieces|p|upload_id\nimport_parts|p|import_id\n");
}

TEST_F(OperationsTest, LimitsAreAdjustableAndEachIsInTheManual) {
  EXPECT_EQ(LimitKinds().size(), sizeof(Limits) / sizeof(int64_t));
  Shell(
      R"(for name in $(fabscope-server --list-limits | cut -d= -f1); do grep -q "^| .$name. |" "$SOURCE/docs/reference/limits.md"; done)");
  EXPECT_THAT(Refusal("fabscope-server --limit trakcs=1"), HasSubstr("no limit 'trakcs'"));
  EXPECT_THAT(Refusal("fabscope-server --database postgresql://a:hunter2@/b"),
              AllOf(HasSubstr("pgpass"), Not(HasSubstr("hunter2"))));
  // The sample has five files.
  for (const int limit : {4, 5}) {
    StopServer(SIGTERM);
    StartServer({"--limit", fmt::format("files_per_run={}", limit)});
    EXPECT_EQ(Try(R"(fabscope upload "$SAMPLES/frames" --project p)").exit_code,
              limit == 4 ? 2 : 0);
  }
}

TEST_F(OperationsTest, ABusyServerSaysSoTheCommandWaitsAndAStopLetsCallsFinish) {
  StopServer(SIGTERM);
  StartServer({"--limit", "concurrent_queries=1,queue_seconds=1"});
  Shell(Script("busy_server"));
  StopServer(SIGTERM);
  Shell("timeout 60 sh -c 'until [ -e checked ]; do sleep 0.1; done'");
}

TEST_F(OperationsTest, RetentionDropsFilesAndSpansButKeepsFiguresAndSparesPinnedRuns) {
  Shell(
      R"(for name in old pinned new; do fabscope upload "$SAMPLES/fir-synthetic" --project p --name $name; done; fabscope pin p/pinned)");
  Sql("UPDATE runs SET create_time = now() - interval '31 days' WHERE name != 'new'");
  const std::string figures =
      "fabscope metrics p/old; fabscope summary p/old; fabscope history --project p --metric "
      "cu.total_ms";
  const std::string before = Shell(figures);
  EXPECT_THAT(Refusal("fabscope prune --project p"), HasSubstr("--keep-days"));
  EXPECT_THAT(Shell("fabscope prune --project p --keep-days 32"), HasSubstr("0 runs"));
  EXPECT_THAT(Shell("fabscope prune --project p --keep-days 30 --dry-run; fabscope spans p/old"),
              HasSubstr("Would drop the files and spans of 1 run"));

  Shell("fabscope policy --project p --keep-days 30");
  StopServer(SIGTERM);
  const auto log_of_one_sweep = [&](const std::string& flags) {
    return Shell(
        "coproc { exec fabscope-server --data-dir data --grpc 127.0.0.1:0 --http 127.0.0.1:0 "
        "2>log " +
        flags +
        "; }; server=$!; read -r <&${COPROC[0]}; until grep -q upkeep_done log; do sleep 0.05; "
        "done; kill $server; wait $server; cat log");
  };
  EXPECT_THAT(log_of_one_sweep("--no-retention"), ::testing::Not(HasSubstr("run_pruned")));
  EXPECT_THAT(log_of_one_sweep(""), HasSubstr(R"(event=run_pruned run="projects/p/runs/old")"));
  StartServer();
  EXPECT_THAT(Shell("fabscope runs --project p"), HasSubstr("pruned"));
  EXPECT_EQ(Sql("SELECT count(DISTINCT upload_id) FROM file_pieces; SELECT count(DISTINCT "
                "import_id) FROM chunks"),
            "2\n2\n");
  EXPECT_EQ(Shell(figures), before);
  for (const char* command :
       {"spans p/old", "download p/old", "reimport p/old", "diff p/old p/new"})
    EXPECT_THAT(Refusal(std::string("fabscope ") + command), HasSubstr("pruned")) << command;
  EXPECT_THAT(Refusal(R"(fabscope upload "$SAMPLES/fir-synthetic" --project p --name old)"),
              HasSubstr("but pruned"));
  Shell(
      "fabscope diff p/pinned p/new; fabscope check p/new --baseline p/old --require-baseline; "
      "fabscope delete p/old");
  EXPECT_EQ(Shell("fabscope policy --project p --keep-days 30 --remove --format json | jq "
                  "'.keepDays // 0'"),
            "0\n");
}

TEST_F(OperationsTest, ADumpRestoresEverythingIntoAnotherDatabase) {
  Shell(
      R"(fabscope upload "$SAMPLES/fir-synthetic" --project p --name r; fabscope policy --project p --expect a
           fabscope-server --data-dir data create-admin-token >admin)");
  Sql("CREATE DATABASE team");
  Shell(Script("restore_elsewhere"));
}

TEST_F(OperationsTest, TheInstalledProgramsWorkAndTheShellCompletes) {
  Shell(R"sh(cmake --install "$(dirname "$(command -v fabscope)")/.." --prefix "$PWD/usr"
           usr/bin/fabscope upload usr/share/doc/fabscope/deploy/samples/frames --project p; usr/bin/fabscope-server --version)sh");
  const auto complete = [&](const std::string& words) {
    return Shell(fmt::format(
        R"(source usr/share/bash-completion/completions/fabscope; COMP_WORDS=(fabscope {})
                                COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _fabscope; echo "${{COMPREPLY[*]}}")",
        words));
  };
  EXPECT_EQ(complete("--format json gui"), "guidance\n");
  EXPECT_EQ(complete("check p/r --req"), "--require-baseline\n");
  EXPECT_EQ(complete("token re"), "revoke\n");
  EXPECT_EQ(complete("token create --role ''"), "read upload admin\n");
  EXPECT_EQ(complete("runs --format j"), "json junit\n");
  EXPECT_EQ(complete("--ca-file ''"), "\n");
}

TEST_F(OperationsTest, TheStaticCommandNeedsNoLibraryAndDoesTheSame) {
  EXPECT_THAT(Shell(R"sh(cp "$(command -v fabscope-static)" farm; readelf --dynamic farm)sh"),
              HasSubstr("no dynamic section"));
  Shell(Script("static_command"));
}

}  // namespace
}  // namespace fabscope::testing
