// The first step of every question about a run.
#pragma once

#include <string>

#include "present/table.h"
#include "server/model/trace.h"
#include "server/service/call.h"
#include "server/store/runs.h"
#include "server/store/stored_trace.h"

namespace fabscope {

struct OpenedRun {
  int64_t import() const { return stored.run.import_id(); }
  const std::string& name() const { return stored.run.name(); }

  // Both this and the call must outlive the trace.
  StoredTrace Trace(const Call& call) const {
    return {call.database(), import(), profile, call.cancellation};
  }

  // The tables that were computed from the whole trace at import.
  absl::StatusOr<Tables> TracedTables(const Call& call) const;

  // Names the run in an error about its stored data.
  absl::Status Blame(const absl::Status& status) const;
  template <typename Answer>
  absl::StatusOr<Answer> Blame(absl::StatusOr<Answer> answer) const {
    if (answer.ok()) return answer;
    return Blame(answer.status());
  }

  StoredRun stored;
  Profile profile;
};

// Both take `projects/P/runs/R`.
absl::StatusOr<StoredRun> LookUpRun(const Call& call, const std::string& name);
absl::StatusOr<OpenedRun> OpenRun(const Call& call, const std::string& name);

// For a question that needs the run's files or spans.
absl::Status CheckNotPruned(const v1::Run& run);

// Also says whether it is outdated.
v1::Run WithLink(const Call& call, v1::Run run);
v1::Run WithDetails(v1::Run run, const Profile& profile);

}  // namespace fabscope
