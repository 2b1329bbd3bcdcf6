#include "server/analysis/history/commit_order.h"

#include <random>
#include <set>

#include <gmock/gmock.h>

namespace fabscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Optional;

v1::Run RunOfCommit(const std::string& commit, bool has_git = true) {
  v1::Run run;
  run.set_commit(commit);
  if (has_git) run.mutable_git()->set_id(commit.substr(0, commit.find('-')));
  return run;
}

std::vector<std::string> CommitsInOrder(const std::vector<v1::Run>& runs,
                                        const CommitGraph& graph) {
  std::vector<const v1::Run*> list(runs.size());
  std::ranges::transform(runs, list.begin(), [](const v1::Run& run) { return &run; });
  std::vector<std::string> commits;
  for (const size_t index : history::InCommitOrder(list, graph))
    commits.push_back(runs[index].commit());
  return commits;
}

TEST(CommitOrderTest, AncestorsComeFirstWhateverTheClocksAndUploadsSay) {
  constexpr size_t kCommits = 30;
  for (int seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    CommitGraph graph;
    std::vector<std::set<std::string>> ancestors(kCommits);
    std::vector<v1::Run> runs;
    for (size_t i = 0; i < kCommits; ++i) {
      CommitGraph::Node node{.time_us = static_cast<int64_t>(random() % 5)};
      for (size_t parents = i == 0 ? 0 : 1 + random() % 2; parents > 0; --parents) {
        const size_t parent = random() % i;
        node.parents.push_back(std::to_string(parent));
        ancestors[i].insert(node.parents.back());
        ancestors[i].insert(ancestors[parent].begin(), ancestors[parent].end());
      }
      graph.Add(std::to_string(i), node);
      if (random() % 3 > 0) runs.push_back(RunOfCommit(std::to_string(i)));
    }
    std::ranges::shuffle(runs, random);
    const std::vector<std::string> order = CommitsInOrder(runs, graph);
    for (size_t early = 0; early < order.size(); ++early) {
      for (size_t late = early; late < order.size(); ++late)
        EXPECT_FALSE(ancestors[std::stoul(order[early])].contains(order[late])) << seed;
    }
  }
}

TEST(CommitOrderTest, RunsWithoutGitStayAfterWhatWasNewestAtTheirUpload) {
  CommitGraph graph;
  graph.Add("a", {});
  graph.Add("b", {.parents = {"a"}});
  graph.Add("c", {.parents = {"b"}});
  EXPECT_THAT(CommitsInOrder({RunOfCommit("old", false), RunOfCommit("b-dirty"), RunOfCommit("b"),
                              RunOfCommit("a"), RunOfCommit("later", false), RunOfCommit("c")},
                             graph),
              ElementsAre("old", "a", "b", "b-dirty", "later", "c"));
}

TEST(CommitOrderTest, ARangeFollowsFirstParentsAndIsUnknownAcrossAGap) {
  CommitGraph graph;
  graph.Add("a", {.parents = {"gap"}});
  graph.Add("b", {.parents = {"a"}});
  graph.Add("side", {.parents = {"a"}});
  graph.Add("merge", {.parents = {"b", "side"}});
  graph.Add("c", {.parents = {"merge"}});
  graph.Add("older", {});
  EXPECT_THAT(graph.Between("a", "c"), Optional(ElementsAre("merge", "b")));
  EXPECT_THAT(graph.Between("side", "c"), Optional(ElementsAre("merge", "b")));
  EXPECT_EQ(graph.Between("older", "c"), std::nullopt);
  EXPECT_EQ(graph.EdgeOfKnown("c"), "a");
  EXPECT_EQ(graph.EdgeOfKnown("older"), std::nullopt);
}

TEST(CommitOrderTest, ACycleEndsEveryWalk) {
  CommitGraph graph;
  graph.Add("a", {.parents = {"b"}});
  graph.Add("b", {.parents = {"a"}});
  EXPECT_THAT(graph.NearestFirst("a"), ::testing::UnorderedElementsAre("a", "b"));
  EXPECT_EQ(graph.Between("x", "a"), std::nullopt);
  EXPECT_EQ(graph.EdgeOfKnown("a"), std::nullopt);
}

}  // namespace
}  // namespace fabscope::testing
