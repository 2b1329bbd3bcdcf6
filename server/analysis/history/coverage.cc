#include "server/analysis/history/coverage.h"

#include <algorithm>

#include "base/commit_ids.h"
#include "server/analysis/history/points.h"

namespace fabscope::history {

Coverage::Coverage(const v1::Run& accepted, std::string base_branch, const CommitGraph& graph,
                   const std::vector<std::string>& heads)
    : accepted_(accepted), base_branch_(std::move(base_branch)), graph_(graph) {
  // The commit under a changed checkout lacks the accepted work.
  if (!accepted.has_git() || !IsExactCommit(accepted.commit())) return;
  const v1::Commit& commit = accepted.git();
  if (commit.parents_size() != 2) {
    descendants_ = graph.Descendants(commit.id(), heads);
    return;
  }
  // CI may test a request as a merge of its own, which the real merge replaces.
  descendants_ = graph.Descendants(commit.parents(1), heads);
  const CommitSet of_other_parent = graph.Descendants(commit.parents(0), heads);
  std::erase_if(descendants_, [&](const std::string& id) { return !of_other_parent.contains(id); });
}

bool Coverage::IsShownFor(const v1::Run& run) const {
  const std::string_view commit = ExactCommitOf(accepted_);
  if (commit.empty()) return false;
  if (commit == ExactCommitOf(run) || descendants_.contains(run.git().id())) return true;
  const auto& own = run.git().work_ids();
  const bool may_be_merge = IsOnBase(run) || run.branch().starts_with("gh-readonly-queue/");
  // A revert has the tree of an earlier commit, which is not its merge.
  return (may_be_merge || run.branch() == accepted_.branch()) && !IsOnBase(accepted_) &&
         run.order() > accepted_.order() &&
         std::ranges::find_first_of(own, accepted_.git().work_ids()) != own.end();
}

bool Coverage::HasGitFor(const v1::Run& run) const {
  return graph_.Find(accepted_.git().id()) != nullptr && graph_.Find(run.git().id()) != nullptr;
}

bool Coverage::IsLikelyFor(const v1::Run& run) const {
  if (run.order() < accepted_.order()) return false;
  if (!IsOnBase(run) && run.branch() == accepted_.branch()) return true;
  return !HasGitFor(run) && (IsOnBase(run) || IsOnBase(accepted_));
}

}  // namespace fabscope::history
