// The commits of a project, read as far as one call needs them.
#pragma once

#include "fabscope/v1/policy.pb.h"
#include "server/service/call.h"
#include "server/store/commits.h"
#include "server/store/runs.h"

namespace fabscope {

std::vector<const v1::Run*> RunsOf(const std::vector<StoredRun>& runs);

class Lineage {
 public:
  Lineage(const Call& call, std::string project, Ancestry ancestry)
      : call_(call), project_(std::move(project)), ancestry_(ancestry) {}

  const CommitGraph& graph() const { return graph_; }

  absl::Status Load(std::vector<std::string> heads);
  absl::Status Load(const std::vector<StoredRun>& runs);

  // Puts the oldest commit's runs first.
  absl::Status Sort(std::vector<StoredRun>& runs);

  // Takes out the runs without a branch that are no part of the branch which the others name, or
  // which `more_base_runs` do. Returns how many.
  absl::StatusOr<int64_t> DropStrays(std::vector<StoredRun>& runs,
                                     std::vector<StoredRun> more_base_runs = {});

  // Takes out the runs of commits that a rewrite of their branch dropped. Returns how many.
  absl::StatusOr<int64_t> DropRewritten(std::vector<StoredRun>& runs);

  // The commits between two runs of a test, and the one to run next. `measured` need no run.
  absl::StatusOr<v1::CommitRange> RangeBetween(const v1::Run& from, const v1::Run& to,
                                               CommitSet measured, const v1::Policy& policy) const;

 private:
  const Call& call_;
  std::string project_;
  Ancestry ancestry_;
  CommitGraph graph_;
};

std::string NoteOnStrays(const std::string& base_branch);

}  // namespace fabscope
