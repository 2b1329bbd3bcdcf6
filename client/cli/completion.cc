#include "client/cli/completion.h"

#include <absl/strings/str_replace.h>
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

// CLI11 shows a set of allowed values as `{a,b}` in the name of the option's type.
std::string ChoicesOf(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const size_t open = type.find('{');
  if (open == std::string::npos) return "";
  return absl::StrReplaceAll(type.substr(open + 1, type.find('}', open) - open - 1), {{",", " "}});
}

std::string CommandsOf(const CLI::App& parent) {
  std::string words;
  for (const CLI::App* command : parent.get_subcommands({})) words += " " + command->get_name();
  return words;
}

// Shell cases for what follows each option that takes a value. No words leaves it to file names.
std::string ValueCasesOf(const CLI::App& command, const std::string& command_pattern) {
  std::string cases;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_lnames().empty() || option->get_items_expected_max() == 0) continue;
    cases += fmt::format("    {}:--{}) words='{}' ;;\n", command_pattern,
                         option->get_lnames().front(), ChoicesOf(*option));
  }
  return cases;
}

// The script knows a command by its path, such as /token/create.
void AddCommandCases(const CLI::App& parent, const std::string& parent_path, std::string& cases,
                     std::string& value_cases) {
  for (const CLI::App* command : parent.get_subcommands({})) {
    const std::string path = parent_path + "/" + command->get_name();
    cases += fmt::format("      {0}) command={0} words='{1}' options+='{2}' ;;\n", path,
                         CommandsOf(*command), OptionsOf(*command));
    value_cases += ValueCasesOf(*command, path);
    AddCommandCases(*command, path, cases, value_cases);
  }
}

}  // namespace

std::string CompletionScript(const CLI::App& app) {
  std::string cases;
  std::string value_cases;
  AddCommandCases(app, "", cases, value_cases);
  return fmt::format(R"(_fabscope() {{
  local word command='' current=${{COMP_WORDS[COMP_CWORD]}} words='{}' options='{}'
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case $command/$word in
{}    esac
  done
  [[ $current == -* ]] && words=$options
  case $command:${{COMP_WORDS[COMP_CWORD-1]}} in
{}{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _fabscope fabscope
)",
                     CommandsOf(app), OptionsOf(app), cases, value_cases, ValueCasesOf(app, "*"));
}

}  // namespace fabscope::cli
