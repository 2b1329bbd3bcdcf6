#include <gmock/gmock.h>

#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "client/cli/help.h"

namespace fabscope::testing {
namespace {

using ::testing::HasSubstr;

// Empty if the arguments are taken, and name a command.
std::string ParseErrorOf(std::string_view arguments) {
  cli::CommandLine line;
  try {
    line.app.parse(std::string(arguments));
  } catch (const CLI::ParseError& error) {
    return error.what();
  }
  return line.chosen ? "" : "no command";
}

// Returns how many commands it saw.
int ExpectExamplesFrom(const CLI::App& command, const std::string& path) {
  const std::string help = command.help();
  int examples = 0;
  for (std::string_view line : Split(help, '\n')) {
    if (!line.starts_with("  " + path + " ") && line != "  " + path) continue;
    ++examples;
    ConsumePrefix(line, "  fabscope ");
    EXPECT_EQ(ParseErrorOf(line.substr(0, line.find(" | "))), "") << line;
  }
  EXPECT_GT(examples, 0) << path;
  int commands = 1;
  for (const CLI::App* below : command.get_subcommands({}))
    commands += ExpectExamplesFrom(*below, path + " " + below->get_name());
  return commands;
}

TEST(CommandLineTest, EveryHelpHasAnExampleThatParses) {
  EXPECT_GT(ExpectExamplesFrom(cli::CommandLine().app, "fabscope"), 40);
}

TEST(CommandLineTest, TheHelpListsEveryCommandUnderOneTask) {
  const cli::CommandLine line;
  std::vector<std::string> commands;
  for (const CLI::App* command : line.app.get_subcommands({}))
    commands.push_back(command->get_name());
  std::vector<std::string> listed;
  for (const cli::Task& task : cli::Tasks())
    listed.insert(listed.end(), task.commands.begin(), task.commands.end());
  EXPECT_THAT(listed, ::testing::UnorderedElementsAreArray(commands));
  EXPECT_THAT(line.app.help(), HasSubstr("\nCompare runs:\n  diff "));
}

TEST(CommandLineTest, AZeroBeforeANumberDoesNotMakeItOctal) {
  for (const char* arguments :
       {"plan p/r --iteration 090", "span p/r 08", "spans p/r --limit 09", "summary p/r --top 08",
        "prune --project p --keep-days 090", "token revoke 08"})
    EXPECT_EQ(ParseErrorOf(arguments), "") << arguments;
  EXPECT_THAT(ParseErrorOf("summary p/r --top 0x10"), HasSubstr("whole number"));
}

TEST(CommandLineTest, ALimitOfZeroListsAllInEveryCommand) {
  for (const std::string command :
       {"runs --project p", "spans p/r", "pairs p/a p/b", "stall-list p/r", "functions p/r"}) {
    EXPECT_EQ(ParseErrorOf(command + " --limit 0"), "") << command;
    EXPECT_NE(ParseErrorOf(command + " --limit -1"), "") << command;
  }
}

TEST(CommandLineTest, ATokenCommandTakesOnlyItsOwnOptions) {
  EXPECT_EQ(ParseErrorOf("token show --format json"), "");
  for (const char* arguments : {"token", "token list --role read", "token revoke", "token show 1",
                                "token create --project p"})
    EXPECT_NE(ParseErrorOf(arguments), "") << arguments;
}

}  // namespace
}  // namespace fabscope::testing
