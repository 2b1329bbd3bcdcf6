// To add a command, write a function that adds it in a file of its own, list that in cli.cc, and
// give the command its task in help.cc.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include <CLI/CLI.hpp>

#include "client/cli/arguments.h"
#include "client/cli/session.h"

namespace fabscope::cli {

using Action = std::function<absl::Status(Session&)>;

template <typename Flags>
struct NewCommand {
  CLI::App& command;
  // Lives as long as the command.
  Flags& flags;
};

// Adds commands to the program, or to a group in it.
class Commands {
 public:
  // Parsing sets `chosen` to the command that was given.
  Commands(CLI::App& parent, Action& chosen) : parent_(parent), chosen_(chosen) {}

  // `example` is what follows the command's name. A test parses it.
  template <typename Flags>
  NewCommand<Flags> Add(const std::string& name, const std::string& description,
                        const std::string& example, absl::Status (*run)(Session&, const Flags&)) {
    auto flags = std::make_shared<Flags>();
    CLI::App& command = AddWithExample(name, description, example);
    command.callback([&chosen = chosen_, flags, run] {
      chosen = [flags, run](Session& session) { return run(session, *flags); };
    });
    return {command, *flags};
  }

  // A command that only holds others.
  Commands AddGroup(const std::string& name, const std::string& description,
                    const std::string& example) {
    return {*AddWithExample(name, description, example).require_subcommand(1), chosen_};
  }

 private:
  CLI::App& AddWithExample(const std::string& name, const std::string& description,
                           const std::string& example) {
    CLI::App& command = *parent_.add_subcommand(name, description);
    std::string line = example.empty() ? name : name + " " + example;
    for (const CLI::App* above = &parent_; above != nullptr; above = above->get_parent())
      line.insert(0, above->get_name() + " ");
    command.footer(
        "Example:\n  " + line +
        "\n\n`fabscope --help` lists the options of every command, such as --server and --format.");
    return command;
  }

  CLI::App& parent_;
  Action& chosen_;
};

// What `fabscope` takes, and after `app.parse` what it was given. cli.cc lists the commands.
struct CommandLine {
  CommandLine();

  CLI::App app;
  SessionOptions options;
  bool wants_completion = false;
  // Empty if no command was given.
  Action chosen;
};

void AddUploadCommands(Commands& commands);
void AddListCommands(Commands& commands);
void AddShowCommand(Commands& commands);
void AddSummaryCommand(Commands& commands);
void AddTracksCommand(Commands& commands);
void AddTimelineCommand(Commands& commands);
void AddSpanCommands(Commands& commands);
void AddSqlCommand(Commands& commands);
void AddExportCommand(Commands& commands);
void AddDiffCommands(Commands& commands);
void AddStallCommands(Commands& commands);
void AddGraphCommand(Commands& commands);
void AddPlanCommand(Commands& commands);
void AddGuidanceCommand(Commands& commands);
void AddPathCommands(Commands& commands);
void AddRulesCommand(Commands& commands);
void AddBuildsCommand(Commands& commands);
void AddDiagramCommand(Commands& commands);
void AddFunctionsCommand(Commands& commands);
void AddHistoryCommands(Commands& commands);
void AddCheckCommand(Commands& commands);
void AddPolicyCommand(Commands& commands);
void AddMarkCommands(Commands& commands);
void AddDownloadCommand(Commands& commands);
void AddUpkeepCommands(Commands& commands);
void AddRecipesCommand(Commands& commands);
void AddCheckIniCommand(Commands& commands);
void AddRefreshStatusCommand(Commands& commands);
void AddStatusCommands(Commands& commands);
void AddTableCommand(Commands& commands);
void AddCorrectionCommands(Commands& commands);
void AddWebhookCommands(Commands& commands);
void AddTokenCommands(Commands& commands);

}  // namespace fabscope::cli
