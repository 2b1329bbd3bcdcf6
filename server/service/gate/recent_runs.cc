#include "server/service/gate/recent_runs.h"

#include <set>

#include "base/commit_ids.h"
#include "base/status.h"
#include "server/analysis/history/check.h"
#include "server/analysis/history/commit_order.h"
#include "server/analysis/history/points.h"

namespace fabscope {
namespace {

constexpr int32_t kMaxBaselineRuns = 150;
// Enough that runs of old commits, uploaded lately, do not crowd out the newer ones.
constexpr int32_t kMaxRunsRead = 4 * kMaxBaselineRuns;

bool HasEnoughCommits(const std::vector<StoredRun>& runs) {
  return history::CommitIdsOf(RunsOf(runs)).size() >= history::kBaselineCommits;
}

absl::Status AddRuns(const Call& call, RunQuery query, std::vector<StoredRun>& runs,
                     const std::function<bool(const v1::Run&)>& is_wanted) {
  query.limit = kMaxRunsRead;
  ASSIGN_OR_RETURN(std::vector<StoredRun> found, SelectRuns(call.database(), query));
  std::set<int64_t> known;
  for (const StoredRun& stored : runs) known.insert(stored.id);
  for (StoredRun& stored : found) {
    if (!known.contains(stored.id) && is_wanted(stored.run)) runs.push_back(std::move(stored));
  }
  return absl::OkStatus();
}

bool IsAnyRun(const v1::Run& /*run*/) { return true; }

// `commits` come nearest first. Most baselines need only the first few.
absl::StatusOr<std::vector<StoredRun>> RunsOfCommits(const Call& call, RunQuery query,
                                                     std::span<const std::string> commits) {
  std::vector<StoredRun> runs;
  for (size_t count = history::kBaselineCommits; !commits.empty() && !HasEnoughCommits(runs);
       count *= 2) {
    const std::span<const std::string> next = commits.first(std::min(count, commits.size()));
    query.of_commits.emplace(next.begin(), next.end());
    RETURN_IF_ERROR(AddRuns(call, query, runs, IsAnyRun));
    commits = commits.subspan(next.size());
  }
  return runs;
}

// Adds the runs that git cannot place before or after the candidate.
absl::Status AddUnplacedRuns(const Call& call, Lineage& lineage, const RunQuery& earlier,
                             const std::string& commit, std::vector<StoredRun>& runs) {
  const CommitGraph& graph = lineage.graph();
  const std::optional<std::string> edge = graph.EdgeOfKnown(commit);
  RunQuery without_git = earlier;
  without_git.only_without_git = true;
  // They may add to the ancestors' runs, but never come after them.
  for (const StoredRun& stored : runs)
    without_git.after =
        std::min(without_git.after, std::optional(std::pair(stored.run.order(), stored.id)));
  // Where all ancestors are known, no other hash is one.
  RETURN_IF_ERROR(AddRuns(call, without_git, runs, [&](const v1::Run& run) {
    return !run.has_git() || (edge && run.git().id() != commit);
  }));
  if (!edge) return absl::OkStatus();
  RunQuery older = earlier;
  older.conditions.push_back({"commit_time", "", "<=", std::to_string(graph.Find(*edge)->time_us)});
  RETURN_IF_ERROR(
      AddRuns(call, older, runs, [&](const v1::Run& run) { return run.git().id() != commit; }));
  RETURN_IF_ERROR(lineage.Load(runs));
  const CommitSet ancestors = graph.Reach({commit});
  const CommitSet newer = graph.Descendants(*edge, history::CommitIdsOf(RunsOf(runs)));
  std::erase_if(runs, [&](const StoredRun& stored) {
    return newer.contains(stored.run.git().id()) && !ancestors.contains(stored.run.git().id());
  });
  return absl::OkStatus();
}

absl::Status DropStrayRuns(const Call& call, Lineage& lineage, RunQuery query, RecentRuns& recent) {
  constexpr int32_t kNewestOfBranch = 20;
  const std::string base = query.base_branch.value_or("");
  const auto lacks_branch = [](const StoredRun& stored) { return stored.run.branch().empty(); };
  if (base.empty() || std::ranges::none_of(recent.runs, lacks_branch)) return absl::OkStatus();
  query.conditions.push_back({"branch", "", "=", base});
  query.limit = kNewestOfBranch;
  ASSIGN_OR_RETURN(std::vector<StoredRun> of_branch, SelectRuns(call.database(), query));
  ASSIGN_OR_RETURN(const int64_t dropped, lineage.DropStrays(recent.runs, std::move(of_branch)));
  if (dropped > 0) recent.notes.push_back(NoteOnStrays(base));
  return absl::OkStatus();
}

// Work that was never committed is nobody's ancestor. It serves only where there is nothing else.
void DropChangedCheckouts(std::vector<StoredRun>& runs) {
  const auto is_changed = [](const StoredRun& stored) {
    return stored.run.commit().ends_with(kDirtySuffix);
  };
  if (!std::ranges::all_of(runs, is_changed)) std::erase_if(runs, is_changed);
}

absl::Status KeepNewest(Lineage& lineage, const std::vector<std::string>& ancestors,
                        RecentRuns& recent) {
  std::vector<StoredRun>& runs = recent.runs;
  RETURN_IF_ERROR(lineage.Sort(runs));
  if (std::ssize(runs) > kMaxBaselineRuns) runs.erase(runs.begin(), runs.end() - kMaxBaselineRuns);
  std::vector<v1::Run> described(runs.size());
  std::ranges::transform(runs, described.begin(), &StoredRun::run);
  runs.erase(runs.begin(),
             runs.begin() + static_cast<ptrdiff_t>(history::RunsBeforeBaseline(described)));
  recent.are_ancestors =
      !runs.empty() && std::ranges::count(ancestors, runs.back().run.git().id()) > 0;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<RecentRuns> FindRunsBefore(const Call& call, Lineage& lineage, RunQuery query,
                                          const StoredRun& candidate, bool is_first_commit) {
  RETURN_IF_ERROR(lineage.Load(std::vector{candidate}));
  const std::string& commit = candidate.run.git().id();
  const std::string_view own = history::ExactCommitOf(candidate.run);
  RunQuery earlier = query;
  earlier.after = {candidate.run.order(), candidate.id};
  RunQuery of_own_commit = earlier;
  RecentRuns recent;
  std::vector<std::string> ancestors;
  if (lineage.graph().Find(commit) == nullptr) {
    if (!own.empty()) earlier.conditions.push_back({"commit", "", "!=", candidate.run.commit()});
    RETURN_IF_ERROR(AddRuns(call, earlier, recent.runs, IsAnyRun));
  } else {
    ancestors = lineage.graph().NearestFirst(commit);
    ASSIGN_OR_RETURN(recent.runs, RunsOfCommits(call, query, std::span(ancestors).subspan(1)));
    if (!HasEnoughCommits(recent.runs))
      RETURN_IF_ERROR(AddUnplacedRuns(call, lineage, earlier, commit, recent.runs));
    of_own_commit.of_commits = {commit};
  }
  // A commit is no measure of itself, unless its checkout has changed or nothing else ever ran.
  if (own.empty() || is_first_commit)
    RETURN_IF_ERROR(AddRuns(call, of_own_commit, recent.runs, IsAnyRun));
  DropChangedCheckouts(recent.runs);
  RETURN_IF_ERROR(DropStrayRuns(call, lineage, std::move(query), recent));
  RETURN_IF_ERROR(KeepNewest(lineage, ancestors, recent));
  if (!ancestors.empty() && !recent.runs.empty() && !recent.are_ancestors) {
    recent.notes.emplace_back(
        "The baseline was chosen by time, as git does not show that its newest run is of an "
        "ancestor. A shallow clone does that, and so does an upload without git.");
  }
  return recent;
}

absl::StatusOr<RecentRuns> FindRunsUpTo(const Call& call, Lineage& lineage, const RunQuery& query,
                                        const std::string& commit) {
  RETURN_IF_ERROR(lineage.Load(std::vector{commit}));
  const std::vector<std::string> ancestors = lineage.graph().NearestFirst(commit);
  RecentRuns recent;
  ASSIGN_OR_RETURN(recent.runs, RunsOfCommits(call, query, ancestors));
  DropChangedCheckouts(recent.runs);
  RETURN_IF_ERROR(KeepNewest(lineage, ancestors, recent));
  return recent;
}

}  // namespace fabscope
