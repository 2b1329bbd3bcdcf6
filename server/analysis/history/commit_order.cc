#include "server/analysis/history/commit_order.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/commit_ids.h"
#include "present/repository_links.h"

namespace fabscope::history {
namespace {

// Of those that the graph knows, by their time.
std::vector<std::string> KnownCommitsOf(RunList runs, const CommitGraph& graph) {
  std::vector<std::string> ids = CommitIdsOf(runs);
  std::erase_if(ids, [&](const std::string& id) { return graph.Find(id) == nullptr; });
  std::ranges::stable_sort(ids, {}, [&](const std::string& id) { return graph.Find(id)->time_us; });
  return ids;
}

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

std::vector<std::string> CommitIdsOf(RunList runs) {
  std::vector<std::string> ids;
  CommitSet seen;
  for (const v1::Run* run : runs) {
    if (run->has_git() && seen.insert(run->git().id()).second) ids.push_back(run->git().id());
  }
  return ids;
}

std::vector<size_t> InCommitOrder(RunList runs, const CommitGraph& graph) {
  Ranks ranks;
  for (std::string& id : graph.ParentsFirst(KnownCommitsOf(runs, graph))) {
    if (graph.Find(id) != nullptr) ranks.emplace(std::move(id), ranks.size() + 1);
  }
  // The rank of a commit, and whether the run comes after that commit's own.
  std::vector<std::pair<size_t, bool>> places;
  size_t newest = 0;
  for (const v1::Run* run : runs) {
    const auto rank = ranks.find(run->git().id());
    if (rank == ranks.end()) {
      places.emplace_back(newest, true);
      continue;
    }
    newest = std::max(newest, rank->second);
    places.emplace_back(rank->second, !IsExactCommit(run->commit()));
  }
  std::vector<size_t> order(runs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t run) { return places[run]; });
  return order;
}

StrayFinder::StrayFinder(RunList base_runs, const CommitGraph& graph) : graph_(graph) {
  const std::vector<std::string> heads = KnownCommitsOf(base_runs, graph);
  if (heads.empty()) return;
  // What came in by a merge lacks what the branch had by then, so it is no state of the branch.
  for (const std::string& head : std::views::reverse(heads)) {
    if (on_branch_.contains(head)) continue;
    const std::vector<std::string> line = graph.FirstParentLine(head);
    on_branch_.insert(line.begin(), line.end());
  }
  const std::optional<std::string> edge = graph.EdgeOfKnown(graph.ParentsFirst(heads).back());
  known_since_us_ = edge ? graph.Find(*edge)->time_us : INT64_MIN;
}

bool StrayFinder::IsStray(const v1::Run& run) const {
  const CommitGraph::Node* commit = graph_.Find(run.git().id());
  return run.branch().empty() && commit != nullptr && commit->time_us >= known_since_us_ &&
         !on_branch_.contains(run.git().id());
}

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

v1::CommitRange RangeBetween(const v1::Run& from, const v1::Run& to, const TriedCommits& tried,
                             const CommitGraph& graph, const std::string& repository_url) {
  v1::CommitRange range;
  if (!from.has_git() || !to.has_git() || from.git().id() == to.git().id()) return range;
  range.set_url(RangeUrl(repository_url, from.git().id(), to.git().id()));
  std::optional<std::vector<std::string>> between = graph.Between(from.git().id(), to.git().id());
  if (!between) return range;
  std::erase_if(*between, [&](const std::string& id) { return tried.measured.contains(id); });
  range.set_unmeasured_count(static_cast<int32_t>(between->size()));
  std::erase_if(*between, [&](const std::string& id) { return tried.broken.contains(id); });
  if (between->empty()) return range;
  range.set_next_commit((*between)[between->size() / 2]);
  range.set_next_commit_url(CommitUrl(repository_url, range.next_commit()));
  return range;
}

}  // namespace fabscope::history
