#include "client/cli/cli.h"

#include <clocale>

#include <fmt/format.h>
#include <malloc.h>

#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "client/cli/completion.h"
#include "client/cli/help.h"

namespace fabscope::cli {
namespace {

absl::Status RunCommand(const Action& action, Session& session) {
  try {
    RETURN_IF_ERROR(action(session));
    if (std::fflush(stdout) == 0) return absl::OkStatus();
    return Fail(v1::ERROR_REASON_INTERNAL,
                "cannot write the output: {}; check the file or pipe that it goes to",
                std::strerror(errno));
  } catch (const std::system_error& error) {
    // std::filesystem and fmt throw these, and their text names the file.
    return Fail(v1::ERROR_REASON_INTERNAL, "{}; check the path, its permissions and the free space",
                error.what());
  }
}

// The last first, as CLI11 takes them. `help upload` stands for `upload --help`.
std::vector<std::string> ArgumentsOf(int argc, char** argv) {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  if (!arguments.empty() && arguments.front() == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  std::ranges::reverse(arguments);
  return arguments;
}

// CLI11's own message lists them backwards.
std::string UnknownWords(const CLI::App& app) {
  const std::vector<std::string> words = app.remaining(true);
  if (app.get_subcommands().empty())
    return fmt::format("there is no command '{}'; `fabscope --help` lists them",
                       Excerpt(words.front()));
  return fmt::format("`{0}` does not take '{1}'; `fabscope {0} --help` lists what it takes",
                     app.get_subcommands().front()->get_name(),
                     Excerpt(fmt::format("{}", fmt::join(words, " "))));
}

}  // namespace

CommandLine::CommandLine()
    : app("Uploads profiling runs of AMD FPGA designs to a Fabscope server, and asks about them.",
          "fabscope") {
  app.formatter(MakeHelpFormatter());
  app.set_version_flag("--version", FABSCOPE_VERSION);
  app.require_subcommand(0, 1);
  app.fallthrough();
  app.footer(
      "Example:\n  fabscope upload build/run --project radar\n  fabscope summary radar/latest\n\n"
      "`fabscope COMMAND --help` lists a command's options, with an example.");
  AddSessionOptions(app, options);
  app.add_flag("--completion", wants_completion,
               "Print the script that makes bash complete commands");
  Commands commands(app, chosen);
  for (const auto add :
       {AddUploadCommands,  AddListCommands,     AddShowCommand,    AddSummaryCommand,
        AddGuidanceCommand, AddPathCommands,     AddRulesCommand,   AddDiagramCommand,
        AddBuildsCommand,   AddFunctionsCommand, AddTracksCommand,  AddTimelineCommand,
        AddSpanCommands,    AddSqlCommand,       AddExportCommand,  AddDiffCommands,
        AddStallCommands,   AddGraphCommand,     AddPlanCommand,    AddRecipesCommand,
        AddCheckIniCommand, AddStatusCommands,   AddTableCommand,   AddHistoryCommands,
        AddCheckCommand,    AddPolicyCommand,    AddMarkCommands,   AddCorrectionCommands,
        AddWebhookCommands, AddDownloadCommand,  AddUpkeepCommands, AddRefreshStatusCommand,
        AddTokenCommands}) {
    add(commands);
  }
}

int Main(int argc, char** argv) {
  // libarchive converts the names in an archive to the locale's encoding.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  // Each piece of an upload takes several megabytes, and fresh pages cost more than filling them.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  CommandLine line;
  CLI::App& app = line.app;
  try {
    app.parse(ArgumentsOf(argc, argv));
  } catch (const CLI::ExtrasError&) {
    Tell("fabscope: " + UnknownWords(app));
    return kExitNoAnswer;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kExitNoAnswer;
  }
  if (line.wants_completion) {
    fmt::print("{}", CompletionScript(app));
    return 0;
  }
  if (!line.chosen) {
    fmt::print(stderr, "{}", app.help());
    return kExitNoAnswer;
  }
  for (const auto& [format, command] : {std::pair("dot", "diagram"), {"junit", "check"}}) {
    if (line.options.format != format || app.got_subcommand(command)) continue;
    Tell(fmt::format(
        "fabscope: only `{}` has the format {}; give --format table, json, csv or markdown",
        command, format));
    return kExitNoAnswer;
  }
  Session session(line.options);
  const absl::Status status = RunCommand(line.chosen, session);
  if (status.ok()) return session.exit_code();
  Tell("fabscope: " + MessageOf(status));
  return session.exit_code_of_errors();
}

}  // namespace fabscope::cli
