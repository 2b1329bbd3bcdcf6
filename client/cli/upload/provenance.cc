#include "client/cli/upload/provenance.h"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include <fmt/core.h>

#include "base/text.h"

namespace fabscope::cli {
namespace {

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : ToText(Trim(value), 900);
}

// The first line of the output. Nothing if git fails or is not installed.
std::optional<std::string> AskGit(const char* arguments) {
  FILE* const git = popen(fmt::format("git {} 2>/dev/null", arguments).c_str(), "re");
  if (git == nullptr) return std::nullopt;
  std::array<char, 900> line{};
  const bool has_line = std::fgets(line.data(), line.size(), git) != nullptr;
  if (pclose(git) != 0) return std::nullopt;
  return has_line ? ToText(Trim(line.data())) : "";
}

// A fork's request from its own `main` must not pass for the base branch.
std::string BranchOfRequest(const std::string& source, const std::string& target,
                            const std::string& otherwise) {
  return source.empty() || source == target ? otherwise : source;
}

std::optional<Provenance> OfCiSystem() {
  if (Variable("GITHUB_ACTIONS") == "true") {
    return Provenance{Variable("GITHUB_SHA"),
                      BranchOfRequest(Variable("GITHUB_HEAD_REF"), Variable("GITHUB_BASE_REF"),
                                      Variable("GITHUB_REF_NAME")),
                      fmt::format("{}/{}/actions/runs/{}", Variable("GITHUB_SERVER_URL"),
                                  Variable("GITHUB_REPOSITORY"), Variable("GITHUB_RUN_ID"))};
  }
  if (!Variable("GITLAB_CI").empty()) {
    const std::string request = Variable("CI_MERGE_REQUEST_IID");
    return Provenance{Variable("CI_COMMIT_SHA"),
                      BranchOfRequest(Variable("CI_COMMIT_REF_NAME"),
                                      Variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
                                      request.empty() ? "" : "merge-requests/" + request),
                      Variable("CI_JOB_URL")};
  }
  if (Variable("JENKINS_URL").empty() && Variable("JENKINS_HOME").empty()) return std::nullopt;
  const std::string remote_branch = Variable("GIT_BRANCH");
  std::string_view branch = remote_branch;
  for (const char* prefix : {"refs/heads/", "refs/remotes/", "origin/"})
    ConsumePrefix(branch, prefix);
  return Provenance{Variable("GIT_COMMIT"),
                    Variable("BRANCH_NAME").empty() ? std::string(branch) : Variable("BRANCH_NAME"),
                    Variable("BUILD_URL")};
}

}  // namespace

Provenance DetectProvenance() {
  const std::optional<Provenance> of_ci = OfCiSystem();
  Provenance found = of_ci.value_or(Provenance());
  if (!found.job_url.starts_with("http://") && !found.job_url.starts_with("https://"))
    found.job_url.clear();
  if (found.commit.empty()) {
    found.commit = AskGit("rev-parse --verify --quiet HEAD").value_or("");
    if (found.commit.empty()) return found;
    if (!of_ci && !AskGit("--no-optional-locks diff --quiet HEAD --")) found.commit += "-dirty";
  }
  if (found.branch.empty()) found.branch = AskGit("branch --show-current").value_or("");
  return found;
}

}  // namespace fabscope::cli
