// Reads the runs that a history is about, and notes what it leaves out.
#pragma once

#include "server/model/history.h"
#include "server/service/cohorts.h"
#include "server/service/lineage.h"

namespace fabscope {

class ScopeReader {
 public:
  static absl::StatusOr<ScopeReader> Of(const Call& call, const std::string& parent,
                                        const v1::HistoryScope& scope, int32_t usual_runs);

  const OpenedProject& project() const { return project_; }
  const Lineage& lineage() const { return lineage_; }
  const std::vector<std::string>& notes() const { return notes_; }

  // The cohorts within one test, platform and target, each in the order of its commits. Only runs
  // that have one of `series`, if there are any.
  absl::StatusOr<std::vector<CohortRuns>> Read(const v1::Cohort& whole,
                                               const std::vector<int64_t>& series);

  // Once all is read: an empty list of changes must not pass for good news if none could show.
  void NoteIfTooFewRuns();
  void NoteIfReadingsDiffer(const RunHistory& figures);

 private:
  ScopeReader(const Call& call, OpenedProject project)
      : call_(call),
        project_(std::move(project)),
        lineage_(call, project_.name, Ancestry::kBetweenHeads) {}

  void Note(std::string text);

  const Call& call_;
  OpenedProject project_;
  Lineage lineage_;
  std::vector<RunCondition> conditions_;
  std::vector<std::string> group_keys_;
  int32_t max_runs_ = 0;
  // In any cohort that was read.
  size_t most_runs_ = 0;
  std::vector<std::string> notes_;
};

}  // namespace fabscope
