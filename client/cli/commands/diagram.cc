#include "client/cli/commands/commands.h"
#include "client/cli/render/diagram_dot.h"
#include "fabscope/v1/diagram.grpc.pb.h"

namespace fabscope::cli {
namespace {

struct DiagramFlags {
  v1::GetDiagramRequest request;
  bool unused_memory = false;
};

absl::Status ShowDiagram(Session& session, const DiagramFlags& flags) {
  ASSIGN_OR_RETURN(const v1::Diagram diagram,
                   session.server().Call(&v1::DiagramService::Stub::GetDiagram, flags.request));
  if (session.format() == "dot") {
    fmt::print("{}", DotOfDiagram(diagram, flags.unused_memory));
    return absl::OkStatus();
  }
  Report report{.lines = {diagram.run()},
                .tables = {diagram.tables().begin(), diagram.tables().end()}};
  for (const v1::Design& design : diagram.designs()) report.lines.push_back(TitleOfDesign(design));
  for (const std::string& note : diagram.notes()) report.lines.push_back("Note: " + note);
  session.Print(diagram, report);
  return absl::OkStatus();
}

}  // namespace

void AddDiagramCommand(Commands& commands) {
  const auto diagram =
      commands.Add("diagram", "Show a run's platform, wiring and resources, with its figures",
                   "radar/latest --format dot | dot -Tsvg >radar.svg", ShowDiagram);
  AddRunArgument(diagram.command, "RUN", *diagram.flags.request.mutable_run());
  diagram.command.add_flag("--unused-memory", diagram.flags.unused_memory,
                           "With --format dot, draw the banks that nothing is wired to as well");
}

}  // namespace fabscope::cli
