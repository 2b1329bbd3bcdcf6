#include <fmt/core.h>

#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "client/cli/render/value_text.h"
#include "fabscope/v1/stall.grpc.pb.h"
#include "present/figures.h"

namespace fabscope::cli {
namespace {

absl::Status ShowCapturePlan(Session& session, const v1::PlanCaptureRequest& request) {
  ASSIGN_OR_RETURN(const v1::CapturePlan plan,
                   session.server().Call(&v1::StallService::Stub::PlanCapture, request));
  Report report{{fmt::format(
      "Tile {} shows {} iterations, steady from iteration {} at a mean of {} cycles each.",
      TileText(plan.tile()), plan.iterations_seen(), plan.steady_from_iteration(),
      Rounded(plan.period_cycles()))}};
  report.lines.push_back(fmt::format("Iteration {} starts at about cycle {}.",
                                     plan.target_iteration(), Grouped(plan.target_start_cycle())));
  if (plan.has_iterations_in_buffer())
    report.lines.push_back(fmt::format("The trace buffer holds about {}.",
                                       Counted(plan.iterations_in_buffer(), "iteration")));
  report.lines.insert(report.lines.end(), plan.notes().begin(), plan.notes().end());
  for (const v1::CaptureRecipe& recipe : plan.recipes()) {
    if (!report.picture.empty()) report.picture.emplace_back();
    report.picture.push_back(
        fmt::format("# {} In {}:", Printable(recipe.text()), Printable(recipe.place())));
    for (const std::string& need : recipe.needs()) report.picture.push_back("# " + Printable(need));
    std::ranges::transform(recipe.lines(), std::back_inserter(report.picture), Printable);
  }
  if (session.format() == "csv")
    report.lines.insert(report.lines.end(), report.picture.begin(), report.picture.end());
  session.Print(plan, report);
  return absl::OkStatus();
}

}  // namespace

void AddPlanCommand(Commands& commands) {
  const auto plan =
      commands.Add("plan", "Print the settings that capture a later part of an AI Engine run",
                   "radar/latest --iteration 90", ShowCapturePlan);
  v1::PlanCaptureRequest& wanted = plan.flags;
  AddRunArgument(plan.command, "RUN", *wanted.mutable_run());
  AddIntegerOption<int64_t>(plan.command, "--iteration",
                            "The first to capture; by default the steady state's",
                            [&wanted](int64_t number) { wanted.set_iteration(number); });
  AddIntegerOption<int64_t>(plan.command, "--iteration-count", "How many iterations to capture",
                            [&wanted](int64_t count) { wanted.set_iteration_count(count); });
}

}  // namespace fabscope::cli
