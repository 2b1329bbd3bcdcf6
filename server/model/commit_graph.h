// What uploads have told about a repository's commits. It has gaps where clones were shallow.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace fabscope {

using CommitSet = std::unordered_set<std::string>;

class CommitGraph {
 public:
  struct Node {
    std::vector<std::string> parents;
    int64_t time_us = 0;
  };

  void Add(std::string id, Node node) { nodes_.emplace(std::move(id), std::move(node)); }

  // Null for a commit that is unknown, or known only as another's parent.
  const Node* Find(const std::string& id) const;

  // The heads and their ancestors.
  CommitSet Reach(const std::vector<std::string>& heads) const;
  // The same, with every commit after its parents. Otherwise the heads keep their order.
  std::vector<std::string> ParentsFirst(const std::vector<std::string>& heads) const;
  // The head and its ancestors, the newest first as far as a commit comes before its parents.
  std::vector<std::string> NearestFirst(const std::string& head) const;

  // Of the heads and their ancestors, those that are `id` or descend from it.
  CommitSet Descendants(const std::string& id, const std::vector<std::string>& heads) const;

  // From the head on. The last may be unknown.
  std::vector<std::string> FirstParentLine(const std::string& head) const;

  // The oldest known commit on the line of first parents, unless that line is known to its root.
  std::optional<std::string> EdgeOfKnown(const std::string& head) const;

  // The commits between the two on the line of first parents, newest first. Nothing if the line is
  // not known that far.
  std::optional<std::vector<std::string>> Between(const std::string& from,
                                                  const std::string& to) const;

 private:
  std::unordered_map<std::string, Node> nodes_;
};

}  // namespace fabscope
