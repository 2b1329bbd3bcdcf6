// `fabscope recipes`: what to set and build so that a run records each kind of figure.
#include <cmath>

#include "client/cli/commands/commands.h"
#include "present/captures.h"

namespace fabscope::cli {
namespace {

struct RecipesFlags {
  std::optional<double> release;
};

absl::Status ListRecipes(Session& session, const RecipesFlags& flags) {
  std::optional<XrtRelease> release;
  if (flags.release) release = std::llround(10 * *flags.release);
  const v1::Table table = CaptureTable(release);
  session.Print(table, Report{.tables = {table}});
  return absl::OkStatus();
}

}  // namespace

void AddRecipesCommand(Commands& commands) {
  const auto recipes =
      commands.Add("recipes", "List the settings that make a run record each kind of figure",
                   "--release 2024.2", ListRecipes);
  recipes.command
      .add_option("--release", recipes.flags.release, "Only those for this release of XRT")
      ->check(CLI::Range(2016.0, 2100.0));
}

}  // namespace fabscope::cli
