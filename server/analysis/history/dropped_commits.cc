#include "server/analysis/history/dropped_commits.h"

#include <algorithm>

namespace fabscope::history {
namespace {

using Ranks = std::unordered_map<std::string, size_t>;

const std::string* FirstParentOf(const std::string& id, const CommitGraph& graph) {
  const CommitGraph::Node* node = graph.Find(id);
  return node == nullptr || node->parents.empty() ? nullptr : &node->parents.front();
}

// Shallow clones leave gaps, across which nothing shows whether one commit replaced another. So the
// heads and their ancestors come in the groups that first parents join, each with parents first.
std::vector<std::vector<std::string>> TreesOfFirstParents(const std::vector<std::string>& heads,
                                                          const CommitGraph& graph) {
  std::vector<std::vector<std::string>> trees;
  std::unordered_map<std::string, size_t> tree_of;
  for (const std::string& id : graph.ParentsFirst(heads)) {
    const std::string* parent = FirstParentOf(id, graph);
    const bool is_root = parent == nullptr || !tree_of.contains(*parent);
    const size_t tree = is_root ? trees.size() : tree_of.at(*parent);
    if (is_root) trees.emplace_back();
    trees[tree].push_back(id);
    tree_of[id] = tree;
  }
  return trees;
}

// The time of the newest merge below `head` whose merged line is not known to its start. That line
// may hold any older commit.
int64_t TimeOfNewestGap(const std::string& head, const CommitSet& first_parents,
                        const CommitGraph& graph) {
  int64_t newest = INT64_MIN;
  for (const std::string& id : graph.ParentsFirst({head})) {
    const CommitGraph::Node* node = graph.Find(id);
    if (node == nullptr) continue;
    for (const std::string& parent : node->parents) {
      if (graph.Find(parent) == nullptr && !first_parents.contains(parent))
        newest = std::max(newest, node->time_us);
    }
  }
  return newest;
}

// The tree's commits on the lines that `head` has replaced: those that neither lead to it nor come
// from it, and had a run before it had one.
CommitSet ReplacedBy(const std::string& head, const std::vector<std::string>& tree,
                     const Ranks& first_uploads, const CommitGraph& graph) {
  const std::vector<std::string> line = graph.FirstParentLine(head);
  const CommitSet up_to_head(line.begin(), line.end());
  CommitSet from_head_on = {head};
  CommitSet replaced;
  for (const std::string& id : tree) {
    const std::string* parent = FirstParentOf(id, graph);
    if (parent == nullptr || up_to_head.contains(id)) continue;
    const bool ran_earlier =
        first_uploads.contains(id) && first_uploads.at(id) < first_uploads.at(head);
    if (from_head_on.contains(*parent)) {
      from_head_on.insert(id);
    } else if (ran_earlier || replaced.contains(*parent)) {
      replaced.insert(id);
    }
  }
  if (replaced.empty()) return replaced;
  const int64_t gap_us = TimeOfNewestGap(head, up_to_head, graph);
  std::erase_if(replaced, [&](const std::string& id) { return graph.Find(id)->time_us <= gap_us; });
  return replaced;
}

}  // namespace

CommitSet DroppedCommitsOf(RunList runs, const CommitGraph& graph) {
  const std::vector<std::string> commits = KnownCommitsOf(runs, graph);
  Ranks first_uploads;
  for (const std::string& id : CommitIdsOf(runs)) first_uploads.emplace(id, first_uploads.size());
  // Only a job shows what the branch is. Somebody's own checkout may hold what was never pushed.
  CommitSet of_jobs;
  for (const v1::Run* run : runs) {
    if (!run->job_url().empty()) of_jobs.insert(run->git().id());
  }
  CommitSet replaced;
  for (const std::vector<std::string>& tree : TreesOfFirstParents(commits, graph)) {
    const auto head = std::find_if(tree.rbegin(), tree.rend(), [&](const std::string& id) {
      return of_jobs.contains(id) && first_uploads.contains(id);
    });
    if (head != tree.rend()) replaced.merge(ReplacedBy(*head, tree, first_uploads, graph));
  }
  std::vector<std::string> living = commits;
  std::erase_if(living, [&replaced](const std::string& id) { return replaced.contains(id); });
  // A merge may have brought a line back.
  const CommitSet kept = graph.Reach(living);
  CommitSet dropped(commits.begin(), commits.end());
  std::erase_if(dropped, [&](const std::string& id) {
    // CI tests each commit of a request as a merge of its own, from which nothing descends.
    const std::vector<std::string>& parents = graph.Find(id)->parents;
    return kept.contains(id) || (parents.size() > 1 && kept.contains(parents[1]));
  });
  return dropped;
}

}  // namespace fabscope::history
