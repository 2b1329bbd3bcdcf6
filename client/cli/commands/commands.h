// To add a command, write a function that adds it in a file of its own, and list it in cli.cc.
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

class Commands {
 public:
  explicit Commands(CLI::App& app) : app_(app) {}

  template <typename Flags>
  NewCommand<Flags> Add(const std::string& name, const std::string& description,
                        const std::string& example, absl::Status (*run)(Session&, const Flags&)) {
    auto flags = std::make_shared<Flags>();
    CLI::App& command = *app_.add_subcommand(name, description);
    command.footer(
        "Example:\n  fabscope " + name + " " + example +
        "\n\n`fabscope --help` lists the options of every command, such as --server and --format.");
    command.callback([this, flags, run] {
      chosen_ = [flags, run](Session& session) { return run(session, *flags); };
    });
    return {command, *flags};
  }

  // After parsing; empty if no command was given.
  const Action& chosen() const { return chosen_; }

 private:
  CLI::App& app_;
  Action chosen_;
};

void AddUploadCommands(Commands& commands);
void AddListCommands(Commands& commands);
void AddShowCommand(Commands& commands);
void AddSummaryCommand(Commands& commands);
void AddTracksCommand(Commands& commands);
void AddTimelineCommand(Commands& commands);
void AddSpanCommands(Commands& commands);
void AddExportCommand(Commands& commands);
void AddDiffCommands(Commands& commands);
void AddStallCommands(Commands& commands);
void AddGraphCommand(Commands& commands);
void AddPlanCommand(Commands& commands);
void AddGuidanceCommand(Commands& commands);
void AddRulesCommand(Commands& commands);
void AddDiagramCommand(Commands& commands);
void AddFunctionsCommand(Commands& commands);
void AddHistoryCommands(Commands& commands);
void AddCheckCommand(Commands& commands);
void AddPolicyCommand(Commands& commands);
void AddMarkCommands(Commands& commands);
void AddDownloadCommand(Commands& commands);
void AddUpkeepCommands(Commands& commands);
void AddTokenCommand(Commands& commands);

}  // namespace fabscope::cli
