// Puts runs where their commits stand. docs/reference/history.md has the rules.
#pragma once

#include <span>

#include "fabscope/v1/run.pb.h"
#include "server/model/commit_graph.h"

namespace fabscope::history {

using RunList = std::span<const v1::Run* const>;

// The runs' whole hashes, each once.
std::vector<std::string> CommitIdsOf(RunList runs);

// Those of them that the graph knows, by their time.
std::vector<std::string> KnownCommitsOf(RunList runs, const CommitGraph& graph);

// Takes runs in the order of upload, and returns their indices, oldest first.
std::vector<size_t> InCommitOrder(RunList runs, const CommitGraph& graph);

// Tells the runs without a branch that are no part of the base branch.
class StrayFinder {
 public:
  // `base_runs` name the base branch, and come in the order of upload.
  StrayFinder(RunList base_runs, const CommitGraph& graph);

  bool IsStray(const v1::Run& run) const;

 private:
  const CommitGraph& graph_;
  CommitSet on_branch_;
  // From when on all commits of the branch are known.
  int64_t known_since_us_ = INT64_MAX;
};

struct TriedCommits {
  // Their runs count.
  CommitSet measured;
  // The test did not end well there, so another run would tell no more.
  CommitSet broken;
};

v1::CommitRange RangeBetween(const v1::Run& from, const v1::Run& to, const TriedCommits& tried,
                             const CommitGraph& graph, const std::string& repository_url);

}  // namespace fabscope::history
