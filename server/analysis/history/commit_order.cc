#include "server/analysis/history/commit_order.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/commit_ids.h"
#include "present/repository_links.h"

namespace fabscope::history {

std::vector<std::string> CommitIdsOf(RunList runs) {
  std::vector<std::string> ids;
  CommitSet seen;
  for (const v1::Run* run : runs) {
    if (run->has_git() && seen.insert(run->git().id()).second) ids.push_back(run->git().id());
  }
  return ids;
}

std::vector<std::string> KnownCommitsOf(RunList runs, const CommitGraph& graph) {
  std::vector<std::string> ids = CommitIdsOf(runs);
  std::erase_if(ids, [&](const std::string& id) { return graph.Find(id) == nullptr; });
  std::ranges::stable_sort(ids, {}, [&](const std::string& id) { return graph.Find(id)->time_us; });
  return ids;
}

std::vector<size_t> InCommitOrder(RunList runs, const CommitGraph& graph) {
  std::unordered_map<std::string, size_t> ranks;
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
