#include "server/service/scope_reader.h"

#include "base/status.h"
#include "base/text.h"
#include "server/analysis/history/readings.h"
#include "server/analysis/history/shifts.h"
#include "server/service/request_checks.h"
#include "server/service/run_filter.h"

namespace fabscope {

absl::StatusOr<ScopeReader> ScopeReader::Of(const Call& call, const std::string& parent,
                                            const v1::HistoryScope& scope, int32_t usual_runs) {
  RETURN_IF_ERROR(CheckHistoryScope(scope, call.limits()));
  ASSIGN_OR_RETURN(OpenedProject project, OpenProject(call, parent));
  ScopeReader reader(call, std::move(project));
  ASSIGN_OR_RETURN(reader.conditions_, ParseRunFilter(scope.filter(), call.limits()));
  reader.group_keys_ = GroupKeys(reader.project_.policy, scope.group_by());
  reader.max_runs_ = scope.max_runs() > 0 ? scope.max_runs() : usual_runs;
  return reader;
}

absl::StatusOr<std::vector<CohortRuns>> ScopeReader::Read(const v1::Cohort& whole,
                                                          const std::vector<int64_t>& series) {
  RETURN_IF_ERROR(call_.cancellation.Check());
  RunQuery query = QueryOfCohort(project_, whole, conditions_);
  query.with_series = series;
  query.limit = max_runs_ + 1;
  if (std::ranges::count(group_keys_, "branch") == 0) {
    ASSIGN_OR_RETURN(const bool hides_runs, KeepToBaseBranch(call_, project_, whole.test(), query));
    const std::string base = query.base_branch.value_or("");
    if (hides_runs) {
      Note(fmt::format("Only runs {} count; filter or group by branch to see the others.",
                       base.empty() ? "without a branch" : "of the branch " + base));
    }
  }
  ASSIGN_OR_RETURN(std::vector<StoredRun> runs, SelectRuns(call_.database(), query));
  if (std::ssize(runs) > max_runs_) {
    runs.pop_back();
    Note(fmt::format("Only the newest {} count.", Counted(max_runs_, "run")));
  }
  ASSIGN_OR_RETURN(const int64_t rewritten, lineage_.DropRewritten(runs));
  if (rewritten > 0)
    Note("Some runs do not count, as a later job ran their branch without their commits.");
  if (query.base_branch) {
    ASSIGN_OR_RETURN(const int64_t strays, lineage_.DropStrays(runs));
    if (strays > 0) Note(NoteOnStrays(*query.base_branch));
  }
  std::vector<CohortRuns> cohorts = SplitIntoCohorts(std::move(runs), group_keys_);
  for (CohortRuns& cohort : cohorts) {
    RETURN_IF_ERROR(lineage_.Sort(cohort.runs));
    most_runs_ = std::max(most_runs_, cohort.runs.size());
  }
  return cohorts;
}

void ScopeReader::NoteIfTooFewRuns() {
  if (most_runs_ == 0 && !conditions_.empty()) {
    Note("No run matches the filter; `fabscope runs` shows their labels.");
  } else if (most_runs_ < history::kLeastPoints) {
    Note(fmt::format(
        "No change can show in fewer than {} comparable runs; `fabscope diff` compares two.",
        history::kLeastPoints));
  }
}

void ScopeReader::NoteIfReadingsDiffer(const RunHistory& figures) {
  if (!history::MixesReadings(figures)) return;
  Note(
      "Some of these runs were read by an older importer; see `fabscope refresh-status`. A step "
      "between them and the others may be a correction, so it is not reported as a change.");
}

void ScopeReader::Note(std::string text) {
  if (std::ranges::count(notes_, text) == 0) notes_.push_back(std::move(text));
}

}  // namespace fabscope
