#include "server/service/lineage.h"

#include "base/status.h"
#include "server/analysis/history/commit_order.h"
#include "server/analysis/history/dropped_commits.h"
#include "server/service/cohorts.h"

namespace fabscope {
namespace {

// Past these, commits are placed by their times.
constexpr int64_t kMostNearestCommits = 5000;
constexpr int64_t kMostCommitsBetween = 100'000;

}  // namespace

std::vector<const v1::Run*> RunsOf(const std::vector<StoredRun>& runs) {
  std::vector<const v1::Run*> list;
  list.reserve(runs.size());
  for (const StoredRun& stored : runs) list.push_back(&stored.run);
  return list;
}

absl::Status Lineage::Load(std::vector<std::string> heads) {
  const auto is_loaded = [this](const std::string& id) { return graph_.Find(id) != nullptr; };
  if (std::ranges::all_of(heads, is_loaded)) return absl::OkStatus();
  if (ancestry_ == Ancestry::kBetweenHeads)
    return LoadCommits(call_.database(), project_, heads, ancestry_, kMostCommitsBetween, graph_);
  std::erase_if(heads, is_loaded);
  return LoadCommits(call_.database(), project_, heads, ancestry_, kMostNearestCommits, graph_);
}

absl::Status Lineage::Load(const std::vector<StoredRun>& runs) {
  return Load(history::CommitIdsOf(RunsOf(runs)));
}

absl::Status Lineage::Sort(std::vector<StoredRun>& runs) {
  RETURN_IF_ERROR(Load(runs));
  std::ranges::sort(
      runs, {}, [](const StoredRun& stored) { return std::pair(stored.run.order(), stored.id); });
  std::vector<StoredRun> sorted;
  sorted.reserve(runs.size());
  for (const size_t index : history::InCommitOrder(RunsOf(runs), graph_))
    sorted.push_back(std::move(runs[index]));
  runs = std::move(sorted);
  return absl::OkStatus();
}

absl::StatusOr<int64_t> Lineage::DropStrays(std::vector<StoredRun>& runs,
                                            std::vector<StoredRun> more_base_runs) {
  const auto may_be_stray = [](const StoredRun& stored) {
    return stored.run.branch().empty() && stored.run.has_git();
  };
  if (std::ranges::none_of(runs, may_be_stray)) return 0;
  std::vector<StoredRun> all = std::move(more_base_runs);
  all.insert(all.end(), runs.begin(), runs.end());
  RETURN_IF_ERROR(Load(all));
  std::erase_if(all, [](const StoredRun& stored) { return stored.run.branch().empty(); });
  const history::StrayFinder finder(RunsOf(all), graph_);
  return static_cast<int64_t>(
      std::erase_if(runs, [&](const StoredRun& stored) { return finder.IsStray(stored.run); }));
}

absl::StatusOr<int64_t> Lineage::DropRewritten(std::vector<StoredRun>& runs) {
  RETURN_IF_ERROR(Load(runs));
  std::map<std::string, std::vector<const v1::Run*>> by_branch;
  for (const StoredRun& stored : runs) {
    if (!stored.run.branch().empty()) by_branch[stored.run.branch()].push_back(&stored.run);
  }
  std::map<std::string, CommitSet> dropped;
  for (auto& [branch, own] : by_branch) {
    std::ranges::stable_sort(own, {}, &v1::Run::order);
    dropped[branch] = history::DroppedCommitsOf(own, graph_);
  }
  return static_cast<int64_t>(std::erase_if(runs, [&](const StoredRun& stored) {
    return dropped[stored.run.branch()].contains(stored.run.git().id());
  }));
}

absl::StatusOr<v1::CommitRange> Lineage::RangeBetween(const v1::Run& from, const v1::Run& to,
                                                      CommitSet measured,
                                                      const v1::Policy& policy) const {
  constexpr int32_t kMostBrokenRuns = 300;
  history::TriedCommits tried{.measured = std::move(measured)};
  const RunQuery query{.project = project_,
                       .conditions = {{"test", "", "=", to.test()},
                                      {"status", "", "!=", "ok"},
                                      {"excluded", "", "=", "false"}},
                       .of_commits = graph_.Between(from.git().id(), to.git().id()),
                       .limit = kMostBrokenRuns};
  if (query.of_commits && !query.of_commits->empty()) {
    ASSIGN_OR_RETURN(const std::vector<StoredRun> broken, SelectRuns(call_.database(), query));
    for (const StoredRun& stored : broken) {
      if (MayBeOfCohort(stored.run, to, policy)) tried.broken.insert(stored.run.git().id());
    }
  }
  return history::RangeBetween(from, to, tried, graph_, policy.repository_url());
}

std::string NoteOnStrays(const std::string& base_branch) {
  return fmt::format(
      "Some runs without a branch do not count, as git does not show their commits on {}.",
      base_branch);
}

}  // namespace fabscope
