#include "client/cli/upload/provenance.h"

#include <cstdlib>
#include <fstream>
#include <optional>
#include <sstream>

#include <fmt/core.h>
#include <google/protobuf/struct.pb.h>

#include "base/commit_ids.h"
#include "base/json.h"
#include "base/text.h"
#include "client/cli/upload/git.h"

namespace fabscope::cli {
namespace {

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : ToText(Trim(value), 900);
}

// A pull or merge request.
struct MergeRequest {
  // Anyone can give a fork's branch any name, so it must not pass for one of the repository's own.
  std::string Branch() const {
    const bool may_be_base =
        source == "main" || source == "master" || source == target || source == default_branch;
    return is_from_fork || may_be_base || source.empty() ? own_name : source;
  }

  std::string source;
  std::string target;
  std::string default_branch;
  bool is_from_fork = false;
  std::string own_name;
};

// Empty if there is none.
std::string TextAt(const google::protobuf::Value& json, std::string_view path) {
  const google::protobuf::Value* value = &json;
  for (const std::string_view key : Split(path, '.')) {
    const auto& members = value->struct_value().fields();
    const auto member = members.find(std::string(key));
    if (member == members.end()) return "";
    value = &member->second;
  }
  return value->string_value();
}

Provenance OfGitHub() {
  Provenance found{
      .commit = Variable("GITHUB_SHA"),
      .branch = Variable("GITHUB_REF_NAME"),
      .job_url = fmt::format("{}/{}/actions/runs/{}", Variable("GITHUB_SERVER_URL"),
                             Variable("GITHUB_REPOSITORY"), Variable("GITHUB_RUN_ID"))};
  if (Variable("GITHUB_HEAD_REF").empty()) return found;
  google::protobuf::Value event;
  // Without the event, the names of the branches alone decide.
  FromJson((std::ostringstream() << std::ifstream(Variable("GITHUB_EVENT_PATH")).rdbuf()).str(),
           event)
      .IgnoreError();
  MergeRequest request{.source = Variable("GITHUB_HEAD_REF"),
                       .target = Variable("GITHUB_BASE_REF"),
                       .default_branch = TextAt(event, "repository.default_branch"),
                       .is_from_fork = TextAt(event, "pull_request.head.repo.full_name") !=
                                       TextAt(event, "pull_request.base.repo.full_name"),
                       .own_name = found.branch};
  // This event's variables describe the base branch, whatever the job has checked out.
  if (Variable("GITHUB_EVENT_NAME") == "pull_request_target") {
    const std::string owner = TextAt(event, "pull_request.head.user.login");
    request.own_name = fmt::format("{}:{}", owner.empty() ? "request" : owner, request.source);
    if (std::string head = git::Head(); !head.empty()) found.commit = std::move(head);
  }
  found.branch = request.Branch();
  return found;
}

Provenance OfGitLab() {
  Provenance found{.commit = Variable("CI_COMMIT_SHA"),
                   .branch = Variable("CI_COMMIT_REF_NAME"),
                   .job_url = Variable("CI_JOB_URL")};
  const std::string number = Variable("CI_MERGE_REQUEST_IID");
  if (number.empty()) return found;
  const MergeRequest request{.source = found.branch,
                             .target = Variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
                             .default_branch = Variable("CI_DEFAULT_BRANCH"),
                             .is_from_fork = Variable("CI_MERGE_REQUEST_SOURCE_PROJECT_ID") !=
                                             Variable("CI_MERGE_REQUEST_PROJECT_ID"),
                             .own_name = "merge-requests/" + number};
  found.branch = request.Branch();
  return found;
}

Provenance OfJenkins() {
  const std::string remote_branch = Variable("GIT_BRANCH");
  std::string_view branch = remote_branch;
  for (const char* prefix : {"refs/heads/", "refs/remotes/", "origin/"})
    ConsumePrefix(branch, prefix);
  Provenance found{.commit = Variable("GIT_COMMIT"),
                   .branch = Variable("BRANCH_NAME"),
                   .job_url = Variable("BUILD_URL")};
  if (found.branch.empty()) found.branch = branch;
  // A multibranch pipeline gives a request a name of its own, but these two plugins do not.
  for (const char* number : {"ghprbPullId", "gitlabMergeRequestIid"}) {
    if (!Variable(number).empty()) found.branch = "PR-" + Variable(number);
  }
  return found;
}

std::optional<Provenance> OfCiSystem() {
  if (Variable("GITHUB_ACTIONS") == "true") return OfGitHub();
  if (!Variable("GITLAB_CI").empty()) return OfGitLab();
  if (Variable("JENKINS_URL").empty() && Variable("JENKINS_HOME").empty()) return std::nullopt;
  return OfJenkins();
}

}  // namespace

Provenance DetectProvenance() {
  const std::optional<Provenance> of_ci = OfCiSystem();
  Provenance found = of_ci.value_or(Provenance());
  if (!found.job_url.starts_with("http://") && !found.job_url.starts_with("https://"))
    found.job_url.clear();
  // A job that bisects runs other commits than its own.
  if (of_ci && git::IsBisecting()) found = {.job_url = found.job_url};
  if (found.commit.empty()) {
    found.commit = git::Head();
    if (found.commit.empty()) return found;
    if (!of_ci && git::HasChangedFiles()) found.commit += kDirtySuffix;
  }
  if (found.branch.empty()) found.branch = git::Branch();
  return found;
}

void DescribeCommit(v1::CreateUploadRequest& request) {
  std::string_view name = request.spec().commit();
  ConsumeSuffix(name, kDirtySuffix);
  const std::vector<v1::Commit> commits = git::Ancestry(git::Resolve(std::string(name)));
  if (commits.empty()) return;
  *request.mutable_spec()->mutable_git() = commits.front();
  request.mutable_ancestors()->Add(commits.begin() + 1, commits.end());
}

}  // namespace fabscope::cli
