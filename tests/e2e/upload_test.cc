#include <csignal>

#include "fabscope/v1/run.pb.h"
#include "tests/e2e/harness.h"

namespace fabscope::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

using UploadTest = EndToEndTest;

TEST_F(UploadTest, EveryWayToPackARunGivesTheSameRun) {
  Shell(
      R"(cp -r "$SAMPLES/frames" 'my run'; rm 'my run/xrt.ini'; tar czf a.tgz 'my run'; zip -qr b.zip 'my run'
           cp -r 'my run' packed; cd packed; gzip summary.csv; xz native_trace.csv; zstd -q --rm user_events.csv)");
  const std::string name = Ask<v1::Run>("upload 'my run' --project p").name();
  for (const char* paths : {"'my run'/*", "'my run/xrt.run_summary'", "a.tgz", "b.zip", "packed",
                            "packed/xrt.run_summary"}) {
    EXPECT_EQ(Ask<v1::Run>(std::string("upload --project p ") + paths).name(), name) << paths;
  }
  EXPECT_EQ(Ask<v1::ListRunsResponse>("runs --project p").runs_size(), 1);
}

TEST_F(UploadTest, OfABuildFolderOnlyProfilingFilesAreSent) {
  Shell(
      R"(mkdir -p b/obj; cp -r "$SAMPLES/frames" b/run; printf 'xclbin2\0' >b/a.xclbin; cp /bin/true b/obj/a.o
           echo hi >b/run/host.log; cd b/obj; seq 6000 | xargs touch)");
  const std::string arguments = "upload b --project p --exclude 'user_*' --include '*.log'";
  EXPECT_THAT(
      Shell("fabscope " + arguments + " --dry-run"),
      AllOf(ContainsRegex("skip +a.xclbin +xclbin"), ContainsRegex("skip +obj/a.o +program"),
            ContainsRegex("skip +run/user_events.csv +matches --exclude"),
            ContainsRegex("send +run/summary.csv +profile summary")));
  EXPECT_EQ(Sql("SELECT count(*) FROM uploads"), "0\n");
  Shell("fabscope " + arguments);
  EXPECT_EQ(Shell("fabscope show p/latest --format json | jq -r '[.files[].path] | join(\" \")'"),
            "run/host.log run/native_trace.csv run/summary.csv run/xrt.ini run/xrt.run_summary\n");
}

TEST_F(UploadTest, RefusalsSayWhatToDoAndStoreNothing) {
  Shell(
      R"(mkdir none; echo hi >none/a.txt; tar czf whole.tgz -C "$SAMPLES" frames; head -c 900 whole.tgz >cut.tgz)");
  EXPECT_THAT(Refusal("fabscope upload none --project p"), HasSubstr("xrt.ini"));
  EXPECT_THAT(Refusal("fabscope upload \"$SAMPLES\" --project p"),
              AllOf(HasSubstr("3 separate runs"), HasSubstr("frames")));
  EXPECT_THAT(Refusal("fabscope upload cut.tgz --project p"), HasSubstr("cannot unpack cut.tgz"));
  EXPECT_THAT(Refusal("fabscope upload whole.tgz --project 'a b'"), HasSubstr("letters, digits"));
  EXPECT_THAT(
      Refusal(
          R"(cp -r "$SAMPLES/frames" r; gzip r/native_trace.csv; truncate -s 900 r/*.gz; fabscope upload r --project p)"),
      HasSubstr("fabscope: cannot unpack r/native_trace.csv.gz"));
  // Past the limit only after many chunks were written.
  EXPECT_THAT(Refusal("(fabscope-bench generate 400000 1 0; head -c 2000000 /dev/zero) >long.csv; "
                      "fabscope upload long.csv --project p"),
              ContainsRegex("long.csv:[0-9]+"));
  EXPECT_EQ(Sql("SELECT (SELECT count(*) FROM projects) + (SELECT count(*) FROM chunks)"), "0\n");
}

TEST_F(UploadTest, UploadsAtOnceMakeOneRunAndATakenNameIsRefused) {
  Shell(R"(seq 6 | xargs -P6 -I{} fabscope upload "$SAMPLES/frames" --project p --name r)");
  EXPECT_THAT(Refusal(R"(fabscope upload "$SAMPLES/fir-synthetic" --project p --name r)"),
              HasSubstr("other files"));
  EXPECT_EQ(Sql("SELECT count(*) FROM runs"), "1\n");
}

TEST_F(UploadTest, DownloadGivesBackEveryByte) {
  Shell(
      R"(mkdir -p in/sub; fabscope-bench generate 70000 1 0 >in/t.csv; : >in/sub/empty.bin; head -c 2097152 /dev/urandom >'in/sub/é x.bin'
           fabscope upload in --project p --include '*.bin'; fabscope download p/latest -o out; diff -r in out)");
  EXPECT_EQ(Ask<v1::Run>("show p/latest").span_count(), 70'000);
  EXPECT_THAT(Refusal("fabscope download p/latest -o out"), HasSubstr("--force"));
}

TEST_F(UploadTest, ADownloadWithOtherBytesThanWentUpIsRefusedAndNotSaved) {
  Shell(R"(cp -r "$SAMPLES/frames" in; echo one >in/0.bin; echo two >in/1.bin
           fabscope upload in --project p --include '*.bin')");
  Sql("CREATE TEMP TABLE other AS SELECT data FROM file_pieces WHERE file_index = 1; UPDATE "
      "file_pieces SET data = (TABLE other) WHERE file_index = 0");
  EXPECT_THAT(Refusal("fabscope download p/latest -o out"),
              HasSubstr("0.bin does not have the digest"));
  EXPECT_FALSE(std::filesystem::exists(folder() / "out/0.bin"));
}

TEST_F(UploadTest, ASparseTarEntryKeepsTheHoleAtItsEnd) { Shell(Script("sparse_archives")); }

TEST_F(UploadTest, ARunThatDiedIsStoredAsAborted) {
  Shell(
      R"(cp -r "$SAMPLES/frames" run; : >run/summary.csv; truncate -s 3000 run/native_trace.csv)");
  EXPECT_THAT(
      Shell("fabscope upload run --project p"),
      AllOf(HasSubstr("status aborted"), ContainsRegex("native_trace.csv:[0-9]+: the file ends")));
  EXPECT_THAT(Shell("fabscope summary p/latest --table native_api_calls"),
              AllOf(HasSubstr("xrt::bo::sync"), HasSubstr("Incomplete")));
}

TEST_F(UploadTest, SpooledRunsArriveInTheirOrderAndARefusedOneHoldsNoneUp) {
  StopServer(SIGTERM);
  EXPECT_THAT(Refusal(R"(fabscope upload "$SAMPLES/frames" --project p --retries 0)"),
              HasSubstr("cannot reach"));
  EXPECT_THAT(
      Refusal("fabscope upload --metric a=1 --project p --name 'a b' --retries 0 --spool spool"),
      HasSubstr("letters, digits"));
  Shell(R"(export FABSCOPE_SPOOL=spool FABSCOPE_PROJECT=p; cp -r "$SAMPLES/frames" run; mkdir none
           fabscope upload run/xrt.run_summary --name z --retries 0; fabscope upload none --name bad --retries 0
           fabscope upload --metric fps=30 --name y --retries 0; rm -r run)");
  StartServer();
  EXPECT_THAT(
      Shell(R"(fabscope upload "$SAMPLES/fir-synthetic" --project p --name x --spool spool)"),
      HasSubstr("spool/rejected/"));
  EXPECT_EQ(Sql("SELECT name, span_count FROM runs ORDER BY run_order"), "z|137\ny|0\nx|85\n");
  EXPECT_THAT(Shell("fabscope flush --spool spool"), HasSubstr("No run was sent"));
}

TEST_F(UploadTest, ASpooledRunKeepsItsNamedXclbinAndItsLargeProgram) {
  StopServer(SIGTERM);
  Shell(R"(cp -r "$SAMPLES/firmware" run; truncate -s 2M run/firmware.elf
           fabscope upload run "$SAMPLES/../../tests/fixtures/xclbin/chain.xclbin" --project p --retries 0 --spool spool)");
  StartServer();
  Shell("fabscope flush --spool spool");
  EXPECT_THAT(Shell("fabscope functions p/latest"), HasSubstr("checksum.c:3"));
  EXPECT_THAT(Shell("fabscope diagram p/latest"), HasSubstr("DATA_CLK"));
}

TEST_F(UploadTest, AnUploadWaitsForAServerThatComesBack) {
  StopServer(SIGKILL);
  Shell(
      R"((fabscope upload "$SAMPLES/frames" --project p --retries 8; touch ended) >log 2>&1 & sleep 0.5)");
  StartServer();
  EXPECT_THAT(Shell("timeout 100 sh -c 'until [ -e ended ]; do sleep 0.1; done'; cat log"),
              HasSubstr("Stored: 5 files"));
}

TEST_F(UploadTest, ProgressShowsOnlyOnATerminal) {
  EXPECT_THAT(
      Shell(
          R"(export SAMPLES; script -qec 'fabscope upload "$SAMPLES/frames" --project p' /dev/null)"),
      HasSubstr("####]"));
  EXPECT_THAT(Shell(R"(fabscope upload "$SAMPLES/frames" --project q)"), Not(HasSubstr("#")));
}

}  // namespace
}  // namespace fabscope::testing
