// The commits that uploads have told of.
#pragma once

#include <string>
#include <vector>

#include "fabscope/v1/upload.pb.h"
#include "server/model/commit_graph.h"
#include "server/store/database.h"

namespace fabscope {

// The upload's own commit and its ancestors. What is stored already stands.
absl::Status InsertCommits(Database& database, const std::string& project,
                           const v1::CreateUploadRequest& request);

enum class Ancestry : bool {
  // Back to a day before the oldest of the heads.
  kBetweenHeads,
  kNearest,
};

// Adds the heads and their ancestors to the graph, at most `limit` commits, the nearest first.
absl::Status LoadCommits(Database& database, const std::string& project,
                         const std::vector<std::string>& heads, Ancestry ancestry, int64_t limit,
                         CommitGraph& graph);

}  // namespace fabscope
