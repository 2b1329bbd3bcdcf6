#include "client/cli/upload/git.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <optional>
#include <set>

#include <fmt/core.h>

#include "base/commit_ids.h"
#include "base/sha256.h"
#include "base/text.h"

namespace fabscope::cli::git {
namespace {

constexpr size_t kMaxNameBytes = 900;
constexpr size_t kMaxSubjectBytes = 300;

// The shell reads `arguments`, so they hold only hashes, checked names and fixed text.
std::optional<std::string> Output(const std::string& arguments) {
  FILE* const process =
      popen(fmt::format("git --no-optional-locks {} 2>/dev/null", arguments).c_str(), "re");
  if (process == nullptr) return std::nullopt;
  std::string output;
  std::array<char, 4096> block{};
  while (std::feof(process) == 0 && std::ferror(process) == 0)
    output.append(block.data(), std::fread(block.data(), 1, block.size(), process));
  return pclose(process) == 0 ? std::optional(std::move(output)) : std::nullopt;
}

std::string Answer(const std::string& arguments) {
  return ToText(Trim(Output(arguments).value_or("")), kMaxNameBytes);
}

std::string CommitOf(const std::string& revision) {
  return Answer(fmt::format("rev-parse --verify --quiet '{}^{{commit}}'", revision));
}

bool ConsistsOf(const std::string& text, std::string_view characters) {
  return !text.empty() && Lower(text).find_first_not_of(characters) == std::string::npos;
}

bool IsPlainName(const std::string& name) {
  return ConsistsOf(name, "0123456789abcdefghijklmnopqrstuvwxyz._-+/");
}

// From a commit as git stores it, which names its parents even at the edge of a shallow clone.
v1::Commit ParseHeader(std::string_view text) {
  const std::vector<std::string_view> lines = Split(text.substr(0, text.find("\n\n")), '\n');
  v1::Commit commit;
  commit.set_id(std::string(lines.front()));
  for (std::string_view line : lines) {
    if (ConsumePrefix(line, "parent ")) commit.add_parents(std::string(line));
    if (!ConsumePrefix(line, "committer ")) continue;
    const std::string_view time_and_zone = Trim(line.substr(line.rfind('>') + 1));
    const int64_t seconds = ParseInt(Split(time_and_zone, ' ').front()).value_or(0);
    commit.mutable_time()->set_seconds(std::clamp<int64_t>(seconds, 0, UINT32_MAX));
  }
  return commit;
}

// What may be the default branch, the likeliest first.
std::vector<std::string> DefaultBranches() {
  const std::string named = Answer("symbolic-ref --quiet --short refs/remotes/origin/HEAD");
  std::string_view branch = named;
  if (ConsumePrefix(branch, "origin/") && IsPlainName(named) && !branch.starts_with('-'))
    return {std::string(branch), named};
  return {"main", "origin/main", "master", "origin/master"};
}

// Where the commit left the branch, or the commit itself if the branch has it.
std::string ForkPoint(const std::string& branch, const std::string& hash) {
  return Answer(fmt::format("merge-base -- {} {}", branch, hash));
}

// The commit's tree, and what it changes since its parent and since it left the default branch.
std::set<std::string> WorkIds(const v1::Commit& commit) {
  std::set<std::string> starts;
  if (!commit.parents().empty()) starts.insert(commit.parents(0));
  for (const std::string& branch : DefaultBranches()) starts.insert(ForkPoint(branch, commit.id()));
  std::erase_if(starts, [&](const std::string& start) {
    return !IsWholeHash(start) || start == commit.id();
  });
  std::set<std::string> ids;
  bool changes_nothing = false;
  for (const std::string& start : starts) {
    const std::optional<std::string> changes =
        Output(fmt::format("diff-tree -r --raw -z --no-renames {} {}", start, commit.id()));
    if (!changes) continue;
    changes_nothing = changes_nothing || changes->empty();
    if (!changes->empty()) ids.insert(Sha256::HexOf(*changes));
  }
  // CI may test a request as a merge, which is then rebased commit by commit.
  if (commit.parents_size() == 2 && IsWholeHash(commit.parents(1))) {
    const std::string last =
        Output(fmt::format("diff-tree -r --raw -z --no-renames {0}^ {0}", commit.parents(1)))
            .value_or("");
    if (!last.empty()) ids.insert(Sha256::HexOf(last));
  }
  // The tree of an empty commit is its parent's work.
  if (!changes_nothing) ids.insert(Answer(fmt::format("rev-parse '{}^{{tree}}'", commit.id())));
  ids.erase("");
  return ids;
}

}  // namespace

std::string Head() { return CommitOf("HEAD"); }

std::string Resolve(const std::string& name) {
  constexpr size_t kShortestHash = 7;
  if (name.size() >= kShortestHash && ConsistsOf(name, "0123456789abcdef")) return CommitOf(name);
  return IsPlainName(name) ? CommitOf("refs/tags/" + name) : "";
}

std::string Branch() {
  if (std::string current = Answer("branch --show-current"); !current.empty()) return current;
  const std::string head = Head();
  if (head.empty()) return "";
  for (const std::string& branch : DefaultBranches()) {
    // A commit that came in by a merge lacks what the branch had by then.
    const std::string own_line =
        Output(fmt::format("rev-list --first-parent '{}^{{commit}}' --not {}^@ --", branch, head))
            .value_or("");
    if (!Contains(own_line, head)) continue;
    std::string_view name = branch;
    ConsumePrefix(name, "origin/");
    return std::string(name);
  }
  const std::string refs =
      Output("for-each-ref --points-at HEAD --format='%(refname)' refs/heads refs/remotes/origin")
          .value_or("");
  std::set<std::string_view> names;
  for (std::string_view ref : Split(refs, '\n')) {
    if (ConsumePrefix(ref, "refs/heads/") || ConsumePrefix(ref, "refs/remotes/origin/"))
      names.insert(ref);
  }
  names.erase("HEAD");
  return names.size() == 1 ? ToText(*names.begin(), kMaxNameBytes) : "";
}

std::string LastGoodCommit() {
  return Answer("rev-list --topo-order --max-count=1 --glob='refs/bisect/good-*'");
}

bool IsBisecting() { return !Answer("for-each-ref --count=1 refs/bisect").empty(); }

bool HasChangedFiles() { return !Output("diff --quiet HEAD --"); }

std::vector<v1::Commit> Ancestry(const std::string& hash) {
  if (!IsWholeHash(hash)) return {};
  const std::string stored =
      Output(fmt::format("--no-replace-objects rev-list --header --max-count={} {} --",
                         kMaxAncestors + 1, hash))
          .value_or("");
  std::vector<v1::Commit> commits;
  for (const std::string_view text : Split(stored, '\0')) {
    if (!text.empty()) commits.push_back(ParseHeader(text));
  }
  if (commits.empty()) return commits;
  v1::Commit& own = commits.front();
  const std::string subject =
      Output(fmt::format("log -1 --no-show-signature --encoding=UTF-8 --format=%s {} --", hash))
          .value_or("");
  own.set_subject(ToText(Trim(subject), kMaxSubjectBytes));
  for (const std::string& id : WorkIds(own)) own.add_work_ids(id);
  return commits;
}

}  // namespace fabscope::cli::git
