#include "client/cli/help.h"

#include <absl/strings/str_replace.h>

namespace fabscope::cli {
namespace {

class HelpFormatter : public CLI::Formatter {
 public:
  std::string make_subcommands(const CLI::App* app, CLI::AppFormatMode mode) const override {
    if (app->get_parent() != nullptr) return Formatter::make_subcommands(app, mode);
    std::string text;
    for (const Task& task : Tasks()) {
      text += "\n" + task.heading + ":\n";
      for (const std::string& name : task.commands)
        text += make_subcommand(app->get_subcommand(name));
    }
    return text;
  }

  // CLI11 puts a colon before the allowed values, even if no type's name stands there.
  std::string make_option_opts(const CLI::Option* option) const override {
    return absl::StrReplaceAll(Formatter::make_option_opts(option), {{" :", " "}});
  }
};

}  // namespace

std::span<const Task> Tasks() {
  static const std::vector<Task> kTasks = {
      {"Capture and upload a run", {"recipes", "check-ini", "upload", "flush"}},
      {"Find a run", {"projects", "runs", "show", "download"}},
      {"Learn why a run is slow",
       {"summary", "guidance", "critical-path", "what-if", "diagram", "functions", "builds"}},
      {"Learn why an AI Engine waits or hangs", {"stalls", "stall-list", "graph", "plan"}},
      {"Look into a run's trace and figures",
       {"timeline", "tracks", "spans", "span", "metrics", "sql", "export"}},
      {"Compare runs", {"diff", "pairs", "table"}},
      {"Follow a project over time", {"status", "changes", "history", "tests", "series", "badge"}},
      {"Gate commits, and review what changed", {"check", "accept", "dismiss", "pin", "exclude"}},
      {"Set a project up", {"policy", "rules", "webhook", "token"}},
      {"Correct and remove runs",
       {"edit", "rename", "project", "delete", "restore", "purge", "prune", "reimport",
        "refresh-status"}}};
  return kTasks;
}

std::shared_ptr<CLI::Formatter> MakeHelpFormatter() {
  const auto formatter = std::make_shared<HelpFormatter>();
  formatter->label("SUBCOMMAND", "COMMAND");
  return formatter;
}

}  // namespace fabscope::cli
