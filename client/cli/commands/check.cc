
#include "client/cli/commands/commands.h"
#include "client/cli/new_file.h"
#include "client/cli/render/check_report.h"
#include "client/cli/upload/git.h"
#include "client/cli/upload/provenance.h"
#include "fabscope/v1/check.grpc.pb.h"

namespace fabscope::cli {
namespace {

struct CheckFlags {
  v1::CheckRunsRequest request;
  std::string run;
  std::optional<std::string> commit;
  std::string junit_file;
  bool all = false;
  bool bisect = false;
};

// As `git bisect run` reads them.
constexpr int kExitSkipCommit = 125;
constexpr int kExitStopBisection = 128;

int ExitCodeOf(const v1::Check& check) {
  if (check.outcome() == v1::CHECK_OUTCOME_PASSED) return 0;
  return check.outcome() == v1::CHECK_OUTCOME_NO_VERDICT ? kExitNoAnswer : kExitNo;
}

// A commit whose run broke says nothing about its speed, and an accepted change is still a change.
int ExitCodeOfBisection(const v1::Check& check) {
  bool has_changed = false;
  bool is_untested = false;
  for (const v1::TestCheck& test : check.tests()) {
    const auto has_news = [&test](bool about_run) {
      return std::ranges::any_of(test.results(), [about_run](const v1::CheckResult& result) {
        return (result.kind() == v1::CHECK_KIND_RUN) == about_run &&
               (result.outcome() == v1::CHECK_OUTCOME_FAILED ||
                result.outcome() == v1::CHECK_OUTCOME_ACCEPTED ||
                result.outcome() == v1::CHECK_OUTCOME_NO_VERDICT);
      });
    };
    is_untested = is_untested || has_news(/*about_run=*/true);
    has_changed = has_changed || (has_news(/*about_run=*/false) && !has_news(/*about_run=*/true));
  }
  if (has_changed) return kExitNo;
  return is_untested ? kExitSkipCommit : 0;
}

absl::Status Check(Session& session, const CheckFlags& flags) {
  v1::CheckRunsRequest request = flags.request;
  if (flags.bisect) {
    session.set_exit_code_of_errors(kExitStopBisection);
    request.set_baseline_commit(git::LastGoodCommit());
    if (request.baseline_commit().empty())
      return Fail(v1::ERROR_REASON_BAD_REQUEST,
                  "no bisection with a good commit is in progress; `git bisect start BAD GOOD` "
                  "begins one");
  }
  if (!flags.run.empty()) {
    request.set_run(flags.run);
  } else {
    request.set_commit(flags.commit ? *flags.commit : DetectProvenance().commit);
    if (request.commit().empty() || request.parent().empty())
      return Fail(v1::ERROR_REASON_BAD_REQUEST,
                  "name a run to check, or give --project and --commit");
  }
  ASSIGN_OR_RETURN(const v1::Check check,
                   session.server().Call(&v1::CheckService::Stub::CheckRuns, request));
  if (session.format() == "junit") {
    fmt::print("{}", JunitXml(check));
  } else {
    session.Print(check, session.is_for_people() ? CheckReport(check, flags.all)
                                                 : Report{{check.text()}, {}, {CheckTable(check)}});
  }
  if (!flags.junit_file.empty()) {
    NewFile file(flags.junit_file);
    file.Append(JunitXml(check));
    RETURN_IF_ERROR(file.Finish());
  }
  session.set_exit_code(flags.bisect ? ExitCodeOfBisection(check) : ExitCodeOf(check));
  return absl::OkStatus();
}

void SetBaseline(v1::CheckRunsRequest& request, const std::string& text) {
  if (text == "recent") return;
  if (text == "pinned") return request.set_pinned(true);
  const std::optional<std::string> run = FullRunName(text);
  if (!run) throw CLI::ValidationError("--baseline", "write recent, pinned or PROJECT/RUN");
  request.set_baseline_run(*run);
}

}  // namespace

void AddCheckCommand(Commands& commands) {
  const auto check = commands.Add(
      "check", "Judge a run or a commit; exit with 1 on a regression, and 2 without a verdict",
      "--project radar --commit 3f2a91c --format markdown --junit check.xml", Check);
  CLI::App& command = check.command;
  CheckFlags& flags = check.flags;
  v1::CheckRunsRequest& request = flags.request;
  CLI::Option* run = AddRunArgument(command, "RUN", flags.run)->required(false);
  AddProjectOption(command, *request.mutable_parent())->required(false);
  AddTextOption(command, "--commit",
                "All runs of this commit; without RUN, by default the one that `upload` fills in",
                [&flags](const std::string& commit) { flags.commit = commit; })
      ->excludes(run);
  AddTextOption(command, "--baseline", "What to compare with; by default recent",
                [&request](const std::string& text) { SetBaseline(request, text); })
      ->type_name("recent|pinned|RUN");
  command
      .add_flag("--bisect", flags.bisect,
                "Compare with the last good commit, and exit as `git bisect run` expects")
      ->excludes("--baseline");
  AddTextOption(command, "--base-branch", "The branch of the recent runs",
                *request.mutable_base_branch());
  AddTextOption(command, "--baseline-filter",
                "Only these runs are a baseline, as in `fabscope runs`",
                *request.mutable_baseline_filter());
  command.add_flag_callback(
      "--require-baseline", [&request] { request.set_require_baseline(true); },
      "Fail a test that has nothing to compare with, even at its first run");
  AddExpectationOptions(command, *request.mutable_budgets(), *request.mutable_expected_tests());
  command.add_option("--junit", flags.junit_file, "Also write JUnit XML to this file")
      ->type_name("FILE");
  command.add_flag("--all", flags.all, "Also list what passed or was skipped");
}

}  // namespace fabscope::cli
