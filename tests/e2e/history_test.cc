#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <pugixml.hpp>

#include "base/text.h"
#include "fabscope/v1/check.pb.h"
#include "tests/e2e/corpus.h"

namespace fabscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class HistoryTest : public EndToEndTest {
 protected:
  // Runs rN of the commits cN on main, from `first` to `last`, with noise of about 1 %.
  void UploadSteadyRuns(int first, int last, int level, const std::string& more = "") {
    Shell(fmt::format(R"sh(for n in $(seq {} {}); do
        fabscope upload --project p --test fft --name r$n --commit c$n --branch main --metric "time_ms[fir]={}.$((n * 7 % 10))" {}
      done)sh",
                      first, last, level, more));
  }

  int ExitOfCheck(const std::string& arguments) {
    return Try("fabscope check " + arguments).exit_code;
  }
};

TEST_F(HistoryTest, AShiftIsFoundAmongTheRunsThatCountAndItsReviewSticks) {
  UploadSteadyRuns(1, 10, 30);
  UploadSteadyRuns(11, 14, 90, "--failed");
  UploadSteadyRuns(15, 20, 40);
  Shell(R"(export FABSCOPE_PROJECT=p
           fabscope upload --test fft --branch side --label size=2 --metric 'time_ms[fir]=7'
           fabscope upload --test fft --branch main --commit c20 --metric 'time_ms[fir]=41'; fabscope exclude p/r2)");
  const std::string history = "history --project p --metric time_ms --subject fir";
  const auto found = Ask<v1::History>(history);
  EXPECT_EQ(std::pair(found.points_size(), found.left_out_points_size()), std::pair(15, 5));
  EXPECT_EQ(found.points(14).value(), 40.5);
  ASSERT_EQ(found.changes_size(), 1);
  EXPECT_EQ(found.changes(0).run(), "projects/p/runs/r15");
  EXPECT_THAT(
      Shell("fabscope changes --project p"),
      ::testing::AllOf(HasSubstr("Commits: c10..c15"), HasSubstr("fabscope diff p/r10 p/r15")));
  EXPECT_THAT(Shell("fabscope changes --project p --format markdown"),
              HasSubstr(" `fabscope accept RUN` or "));
  EXPECT_EQ(Ask<v1::History>(history + " --group-by branch").series_size(), 2);
  EXPECT_EQ(
      Ask<v1::History>(history + " --filter 'branch = side AND labels.size = 2'").points(0).value(),
      7);
  EXPECT_EQ(Ask<v1::History>(history + " --max-runs 3").points_size(), 2);
  EXPECT_THAT(Refusal("fabscope " + history + "s"), HasSubstr("other subjects"));
  EXPECT_EQ(Shell("fabscope series --project p --format csv | tail -1"),
            "time_ms,fir,user,lower,fft,,\n");

  Shell("fabscope dismiss p/r15 --note 'new input'; fabscope reimport p/r15");
  UploadSteadyRuns(21, 23, 40);
  EXPECT_EQ(Ask<v1::History>(history).changes_size(), 0);
  EXPECT_EQ(Ask<v1::ListChangesResponse>("changes --project p --all").changes(0).review_note(),
            "new input");
  Shell("fabscope dismiss p/r15 --undo");
  EXPECT_EQ(Ask<v1::ListChangesResponse>("changes --project p").changes_size(), 1);
}

TEST_F(HistoryTest, NoChangesIsExplainedWhereNoneCouldShow) {
  UploadSteadyRuns(1, 5, 30);
  EXPECT_THAT(Shell("fabscope changes --project p"), HasSubstr("fewer than 6 comparable runs"));
  UploadSteadyRuns(6, 6, 30);
  EXPECT_THAT(Shell("fabscope changes --project p"), Not(HasSubstr("fewer than")));
  EXPECT_THAT(Shell("fabscope changes --project p --filter 'branch = mian'"),
              HasSubstr("No run matches"));
}

TEST_F(HistoryTest, CommonSlipsOnTheCommandLineWorkOrSayWhatToDo) {
  UploadSteadyRuns(1, 1, 30);
  EXPECT_EQ(Shell("FABSCOPE_PROJECT=p fabscope show r1"), Shell("fabscope show p/r1"));
  EXPECT_THAT(Shell("FABSCOPE_PROJECT=p fabscope check r1 --baseline r1; FABSCOPE_PROJECT=p "
                    "fabscope check r1 --baseline pinned"),
              HasSubstr("first run"));
  EXPECT_EQ(ExitOfCheck("p/r1 --budget 'time_ms < 99'"), 0);
  EXPECT_EQ(ExitOfCheck("p/r1 --budget 'tmie_ms < 99'"), 1);
  EXPECT_EQ(ExitOfCheck("p/r1 --budget 'time_ms < 99' --budget 'time_ms[fri] < 99'"), 1);
  EXPECT_EQ(Shell("fabscope help upload"), Shell("fabscope upload --help"));
  EXPECT_THAT(Refusal("fabscope uplaod x"), HasSubstr("no command 'uplaod'"));
  EXPECT_THAT(Refusal("fabscope show p/r1 --one two"), HasSubstr("does not take '--one two'"));
  EXPECT_THAT(Refusal("FABSCOPE_SERVER=http://$FABSCOPE_SERVER fabscope projects"),
              HasSubstr("give the gRPC port"));
  EXPECT_THAT(Refusal("fabscope policy --project p --remove"), HasSubstr("say what to --remove"));
  EXPECT_THAT(Shell("fabscope policy --project p --budget 'time_ms[fri] < 9'"),
              HasSubstr("warning: no run has"));
  EXPECT_THAT(Shell("fabscope policy --project p --budget 'time_ms[fir] < 9'"),
              Not(HasSubstr("warning")));
}

TEST_F(HistoryTest, UndoTakesBackOnlyItsOwnReview) {
  Shell("fabscope upload --project p --name r --metric a=1; fabscope accept p/r");
  EXPECT_THAT(Refusal("fabscope dismiss p/latest --undo"), HasSubstr("fabscope accept p/r --undo"));
  EXPECT_EQ(Ask<v1::Run>("show p/r").review(), v1::REVIEW_ACCEPTED);
  EXPECT_EQ(Ask<v1::Run>("accept p/r --undo").review(), v1::REVIEW_UNSPECIFIED);
  Shell("fabscope accept p/r --undo; fabscope dismiss p/r");
  EXPECT_THAT(Refusal("fabscope accept p/r --undo"), HasSubstr("fabscope dismiss p/r --undo"));
}

TEST_F(HistoryTest, TheGateJudgesARunOrACommitAgainstEachKindOfBaseline) {
  UploadSteadyRuns(1, 1, 30);
  EXPECT_THAT(Shell("fabscope check p/r1"), HasSubstr("Not judged"));
  EXPECT_EQ(ExitOfCheck("p/r1 --require-baseline"), 1);
  UploadSteadyRuns(2, 12, 30);
  Shell(R"(for ms in 36 36.5 37; do
             fabscope upload --project p --test fft --name slow$ms --commit abcdef --branch side --metric "time_ms[fir]=$ms"
           done)");
  UploadSteadyRuns(13, 13, 30);
  EXPECT_EQ(ExitOfCheck("p/r13 --require-baseline"), 0);
  EXPECT_EQ(ExitOfCheck("p/slow37"), 1);
  EXPECT_EQ(ExitOfCheck("p/slow37 --baseline p/slow36"), 0);
  EXPECT_EQ(ExitOfCheck("p/slow37 --base-branch side"), 2);
  EXPECT_EQ(ExitOfCheck("p/slow37 --baseline pinned --require-baseline"), 1);
  Shell("fabscope pin p/slow36; fabscope check p/slow37 --baseline pinned --require-baseline");
  EXPECT_THAT(Try("fabscope check --project p --commit abc --format markdown").output,
              HasSubstr(R"(| failed | time\_ms\[fir\] |)"));
  EXPECT_THAT(Refusal("fabscope check --project p --commit c"),
              HasSubstr("give more of the commit"));
  EXPECT_THAT(Refusal("fabscope check --project p --commit 999"),
              HasSubstr("no run of the commit"));
  EXPECT_EQ(ExitOfCheck("p/slow36 --baseline pinned --require-baseline"), 1);
  UploadSteadyRuns(14, 14, 36);
  EXPECT_EQ(ExitOfCheck("p/r14"), 1);
  Shell("fabscope accept p/slow36; fabscope check --project p --commit abcdef");
  EXPECT_THAT(Shell("fabscope check p/r14"), HasSubstr("as accepted in slow36"));

  Shell(R"(fabscope upload "$SAMPLES/hang-synthetic" --project p --test array --commit c13)");
  EXPECT_THAT(Try("fabscope check --project p --commit c13").output,
              HasSubstr("Failed: 1 of 2 tests"));
  Shell("fabscope exclude p/latest; fabscope check --project p --commit c13");
}

TEST_F(HistoryTest, ABusyBranchDoesNotBecomeItsOwnBaseline) {
  Shell(
      R"(export FABSCOPE_PROJECT=p; fabscope upload --metric a_ms=100; fabscope upload --branch develop --metric a_ms=100
           for n in 1 2 3 4; do fabscope upload --branch feature --metric a_ms=150; done)");
  EXPECT_THAT(Try("fabscope check p/latest").output,
              ::testing::AllOf(HasSubstr("Failed"), HasSubstr("of develop")));
}

TEST_F(HistoryTest, APolicyHoldsForEveryCheckAndEachResultIsAJunitCase) {
  UploadSteadyRuns(1, 6, 30, "--metric score=5 --label size=1");
  Shell(R"(export FABSCOPE_PROJECT=p
           fabscope upload --test fft --commit low --label size=1 --metric score=2 --metric 'time_ms[fir]=30.5'
           fabscope upload --test fft --commit big --label size=2 --metric 'time_ms[fir]=60' --metric $'<b>\a_ms=1')");
  EXPECT_EQ(ExitOfCheck("--project p --commit big"), 1);
  EXPECT_EQ(ExitOfCheck("--project p --commit low"), 0);
  Shell("fabscope policy --project p --series-label size --metric score --better higher");
  EXPECT_EQ(ExitOfCheck("--project p --commit big"), 2);
  EXPECT_EQ(ExitOfCheck("--project p --commit low"), 1);
  Shell(
      "fabscope policy --project p --budget 'time_ms < 70' --expect fir; fabscope policy --project "
      "p --budget 'time_ms <= 50'");
  EXPECT_EQ(ExitOfCheck("--project p --commit big --junit report.xml"), 1);
  pugi::xml_document report;
  ASSERT_TRUE(report.load_file((folder() / "report.xml").c_str()));
  std::vector<std::string> cases;
  for (const pugi::xpath_node& entry :
       report.select_nodes("/testsuites/testsuite/testcase[failure or skipped]"))
    cases.push_back(fmt::format("{} {}", entry.node().attribute("name").value(),
                                entry.node().first_child().name()));
  EXPECT_THAT(cases, ElementsAre("budget time_ms[fir] <= 50 failure", R"(<b>\x07_ms skipped)",
                                 "time_ms[fir] skipped", "status failure"));
  Shell("fabscope policy --project p --remove --budget 'time_ms < 0' --expect fir");
  EXPECT_EQ(ExitOfCheck("--project p --commit big"), 2);
  EXPECT_THAT(
      Shell(
          R"(curl -s "$HTTP/fabscope.v1.PolicyService/UpdatePolicy" --json '{"parent": "projects/p", "policy": {"version": 1}}')"),
      HasSubstr("has changed since it was read"));
}

TEST_F(HistoryTest, AnUploadKnowsItsCheckout) {
  const auto upload = [&](const std::string& before, const std::string& flags = "") {
    return Shell(fmt::format(
        R"({} fabscope upload --project p --metric a=1 {} --format json | jq -j '.commit, " ", .branch')",
        before, flags));
  };
  EXPECT_EQ(upload(""), " ");
  const std::string sha = Shell(
      "git init -q -b work repo; cd repo; touch a; git add a; git -c user.name=t -c "
      "user.email=t@example.com commit -qm a; "
      "touch untracked; git rev-parse HEAD | tr -d '\\n'");
  EXPECT_EQ(upload("cd repo;"), sha + " work");
  EXPECT_EQ(upload("cd repo;", "--commit other"), "other ");
  EXPECT_EQ(upload("cd repo;", "--commit ''"), " ");
  EXPECT_EQ(upload("cd repo; echo b >a;", "--branch mine"), sha + "-dirty mine");
  EXPECT_THAT(Refusal("fabscope upload --project p --metric a=1 --job-url javascript:1"),
              HasSubstr("http"));
}

TEST_F(HistoryTest, TheReaderRoleRunsEachQueryOfTheDashboardAndNothingElse) {
  UploadSteadyRuns(1, 3, 30);
  UploadSteadyRuns(4, 4, 90, "--failed");
  Sql(Shell(R"(cat "$SOURCE/deploy/dashboards/reader.sql"{,})"));
  const std::string as_reader =
      R"(psql -XAtq -h "$PWD/data/postgres" -p 5432 -U fabscope_reader postgres )";
  const std::string queries =
      Shell(R"sh(jq -r '(.templating.list[] | select(.type == "query") | "\(.name) \(.query)"),
      (.panels[] | "panel\(.id) \(.targets[].rawSql)")' "$SOURCE/deploy/dashboards/grafana.json")sh");
  // As Grafana does, each variable takes its query's first row.
  std::map<std::string, std::string> macros = {
      {"$__timeFilter(create_time)", "create_time > now() - interval '1 day'"}};
  std::map<std::string, std::string> answers;
  for (const std::string_view line : Split(Trim(queries), '\n')) {
    const std::string name(line.substr(0, line.find(' ')));
    answers[name] =
        Shell(fmt::format("{} -v ON_ERROR_STOP=1 <<'END'\n{}\nEND", as_reader,
                          absl::StrReplaceAll(AbslView(line.substr(name.size())), macros)));
    EXPECT_NE(answers[name], "") << line;
    macros["${" + name + ":sqlstring}"] = fmt::format("'{}'", Split(answers[name], '\n').front());
  }
  EXPECT_THAT(answers["panel1"],
              ::testing::AllOf(HasSubstr("|fir|30.7\n"), Not(HasSubstr("|90."))));
  EXPECT_THAT(answers["panel2"], ::testing::StartsWith("fir|3|30.4|30.1|"));
  EXPECT_EQ(answers["panel3"], "fft|4|1|0|0\n");
  for (const char* statement :
       {"SELECT * FROM chunks", "DELETE FROM runs", "CREATE TABLE reporting.a ()"})
    EXPECT_THAT(Try(fmt::format("{} -c '{}'", as_reader, statement)).output,
                HasSubstr("permission denied"));
}

using CorpusHistoryTest = CorpusTest;

TEST_F(CorpusHistoryTest, RealSeriesShowTheirTrendsAndRealPairsTheirVerdicts) {
  const auto upload = [&](const std::string& project, const std::string& runs_glob) {
    Shell(fmt::format("for run in '{}'/{}; do fabscope upload $run --project {}; done",
                      runs().string(), runs_glob, project));
  };
  upload("cnn", "ku3-cnn-*");
  const auto cnn = Ask<v1::History>("history --project cnn --metric device.active_ms");
  ASSERT_EQ(cnn.points_size(), 4);
  EXPECT_NEAR(cnn.points(0).value(), 136, 0.5);
  EXPECT_NEAR(cnn.points(3).value(), 61, 0.5);

  upload("mmult", "ultra96-mmult-[12]-*");
  const Outcome slower = Try("fabscope check mmult/latest");
  EXPECT_EQ(slower.exit_code, 1);
  EXPECT_THAT(slower.output, HasSubstr("cu.total_ms[mmult_fpga_1]"));
  upload("encoder", "ultra96-encoder-*");
  Shell("fabscope check encoder/latest --require-baseline");

  upload("encoder", "edge-vadd-*");
  const auto boards =
      Ask<v1::History>("history --project encoder --metric device.active_ms --subject edge-0");
  ASSERT_EQ(boards.series_size(), 2);
  EXPECT_EQ(std::ranges::count(boards.points(), 0, &v1::Point::series), 1);
  EXPECT_THAT(Try("fabscope check encoder/latest").output, HasSubstr("no comparable run"));
}

}  // namespace
}  // namespace fabscope::testing
