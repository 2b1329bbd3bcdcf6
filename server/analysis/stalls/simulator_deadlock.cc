#include <fmt/format.h>

#include "base/text.h"
#include "server/analysis/stalls/diagnosis.h"

namespace fabscope::stalls {

v1::Diagnosis DiagnoseSimulatorDeadlock(const stored::v1::Array& array) {
  const auto& steps = array.deadlock_steps();
  const std::string& last_reason = steps.rbegin()->reason();
  // A last reason that repeats a statement closes the cycle.
  const auto cycle = std::ranges::find(steps, last_reason, &stored::v1::DeadlockStep::statement);
  v1::Diagnosis diagnosis;
  diagnosis.set_hung(true);
  std::vector<std::string_view> blocked;
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    diagnosis.add_observed(fmt::format("{} because {}.", step->statement(), step->reason()));
    const std::vector<std::string_view> parts = Split(step->statement(), '\'');
    if (!step->statement().starts_with("Node '")) continue;
    (step >= cycle ? diagnosis.add_culprits() : diagnosis.add_victims())->assign(parts[1]);
    if (step >= cycle) blocked.push_back(step->statement());
  }
  if (cycle != steps.end()) {
    diagnosis.set_verdict(v1::VERDICT_DEADLOCK);
    diagnosis.set_text(fmt::format("Deadlock: {}.", fmt::join(blocked, "; ")));
    diagnosis.set_fix(
        "Deepen the FIFO on the port that cannot be written, or reorder the kernels' reads and "
        "writes.");
    return diagnosis;
  }
  const bool ran_dry = Contains(last_reason, "exhausted");
  diagnosis.set_verdict(ran_dry ? v1::VERDICT_STARVATION : v1::VERDICT_STUCK);
  diagnosis.set_text(fmt::format(
      "{}: {}.", ran_dry ? "Starvation from outside" : "The simulation hangs", last_reason));
  if (last_reason.starts_with("Node '"))
    diagnosis.add_culprits(std::string(Split(last_reason, '\'')[1]));
  if (ran_dry)
    diagnosis.set_fix("Put as much data in the input file as the graph's iterations need.");
  return diagnosis;
}

}  // namespace fabscope::stalls
