#include "client/cli/completion.h"

#include <fmt/format.h>

namespace fabscope::cli {
namespace {

std::string OptionsOf(const CLI::App& command) {
  std::string words;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) words += " --" + name;
  }
  return words;
}

}  // namespace

std::string CompletionScript(const CLI::App& app) {
  std::string commands;
  std::string cases;
  for (const CLI::App* command : app.get_subcommands({})) {
    commands += " " + command->get_name();
    cases += fmt::format("      {}) commands= options+='{}'; break ;;\n", command->get_name(),
                         OptionsOf(*command));
  }
  return fmt::format(R"(_fabscope() {{
  local word current=${{COMP_WORDS[COMP_CWORD]}} commands='{}' options='{}'
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case $word in
{}    esac
  done
  [[ $current == -* ]] && commands=$options
  COMPREPLY=($(compgen -W "$commands" -- "$current"))
}}
complete -o default -F _fabscope fabscope
)",
                     commands, OptionsOf(app), cases);
}

}  // namespace fabscope::cli
