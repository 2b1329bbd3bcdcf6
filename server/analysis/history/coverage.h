// Says which runs hold the work that an acceptance was given for. docs/reference/check.md has the
// rules.
#pragma once

#include "server/analysis/history/commit_order.h"

namespace fabscope::history {

class Coverage {
 public:
  // `heads` are the commits of all runs that will be asked about.
  Coverage(const v1::Run& accepted, std::string base_branch, const CommitGraph& graph,
           const std::vector<std::string>& heads);

  // Whether git shows that the run has the accepted work.
  bool IsShownFor(const v1::Run& run) const;
  // Whether the names of the branches suggest it, for a later run.
  bool IsLikelyFor(const v1::Run& run) const;

  bool IsOnBase(const v1::Run& run) const {
    return run.branch().empty() || run.branch() == base_branch_;
  }

 private:
  bool HasGitFor(const v1::Run& run) const;

  const v1::Run& accepted_;
  std::string base_branch_;
  const CommitGraph& graph_;
  CommitSet descendants_;
};

}  // namespace fabscope::history
