// Clients may send any parents, so no walk here relies on there being no cycle.
#include "server/model/commit_graph.h"

#include <algorithm>

namespace fabscope {

const CommitGraph::Node* CommitGraph::Find(const std::string& id) const {
  const auto found = nodes_.find(id);
  return found == nodes_.end() ? nullptr : &found->second;
}

CommitSet CommitGraph::Reach(const std::vector<std::string>& heads) const {
  const std::vector<std::string> all = ParentsFirst(heads);
  return {all.begin(), all.end()};
}

std::vector<std::string> CommitGraph::ParentsFirst(const std::vector<std::string>& heads) const {
  struct Visit {
    const std::string* id = nullptr;
    size_t next_parent = 0;
  };
  std::vector<std::string> ordered;
  std::unordered_set<std::string_view> seen;
  std::vector<Visit> path;
  for (const std::string& head : heads) {
    if (seen.insert(head).second) path.push_back({.id = &head});
    while (!path.empty()) {
      const Node* node = Find(*path.back().id);
      if (node == nullptr || path.back().next_parent == node->parents.size()) {
        ordered.push_back(*path.back().id);
        path.pop_back();
        continue;
      }
      const std::string& parent = node->parents[path.back().next_parent++];
      if (seen.insert(parent).second) path.push_back({.id = &parent});
    }
  }
  return ordered;
}

std::vector<std::string> CommitGraph::NearestFirst(const std::string& head) const {
  std::vector<std::string> all = ParentsFirst({head});
  std::ranges::stable_sort(all, {}, [this](const std::string& id) {
    const Node* node = Find(id);
    return node == nullptr ? INT64_MAX : node->time_us;
  });
  all = ParentsFirst(all);
  std::ranges::reverse(all);
  return all;
}

CommitSet CommitGraph::Descendants(const std::string& id,
                                   const std::vector<std::string>& heads) const {
  CommitSet found;
  const auto is_found = [&found](const std::string& parent) { return found.contains(parent); };
  for (const std::string& commit : ParentsFirst(heads)) {
    const Node* node = Find(commit);
    if (commit == id || (node != nullptr && std::ranges::any_of(node->parents, is_found)))
      found.insert(commit);
  }
  return found;
}

std::vector<std::string> CommitGraph::FirstParentLine(const std::string& head) const {
  std::vector<std::string> line = {head};
  const Node* node = Find(head);
  while (node != nullptr && !node->parents.empty() && line.size() <= nodes_.size()) {
    line.push_back(node->parents.front());
    node = Find(line.back());
  }
  return line;
}

std::optional<std::string> CommitGraph::EdgeOfKnown(const std::string& head) const {
  const std::vector<std::string> line = FirstParentLine(head);
  if (line.size() < 2 || Find(line.back()) != nullptr) return std::nullopt;
  return line[line.size() - 2];
}

std::optional<std::vector<std::string>> CommitGraph::Between(const std::string& from,
                                                             const std::string& to) const {
  std::vector<std::string> line = FirstParentLine(to);
  auto end = std::ranges::find(line, from);
  if (end == line.end()) {
    // `from` came in by a merge.
    if (!Reach({to}).contains(from)) return std::nullopt;
    const CommitSet older = Reach({from});
    end = std::ranges::find_if(line, [&](const std::string& id) { return older.contains(id); });
  }
  if (end == line.end()) return std::nullopt;
  return std::vector(std::min(line.begin() + 1, end), end);
}

}  // namespace fabscope
