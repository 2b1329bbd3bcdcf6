#include "server/service/cohorts.h"

#include <ranges>

#include "base/enum_words.h"
#include "base/status.h"
#include "present/history_text.h"
#include "server/service/resource_names.h"
#include "server/store/series.h"
#include "server/store/settings.h"

namespace fabscope {
namespace {

constexpr std::string_view kLabelPrefix = "labels.";

v1::Cohort CohortOf(const v1::Run& run, const std::vector<std::string>& group_keys) {
  v1::Cohort cohort;
  cohort.set_test(run.test());
  cohort.set_platform(run.platform());
  cohort.set_target(run.target());
  for (const std::string& key : group_keys) {
    std::string& value = (*cohort.mutable_group())[key];
    if (!key.starts_with(kLabelPrefix)) {
      value = run.branch();
    } else if (const auto label = run.labels().find(key.substr(kLabelPrefix.size()));
               label != run.labels().end()) {
      value = label->second;
    }
  }
  return cohort;
}

std::vector<std::string> KeyOf(const v1::Cohort& cohort,
                               const std::vector<std::string>& group_keys) {
  std::vector<std::string> key = {cohort.test(), cohort.platform(),
                                  std::to_string(cohort.target())};
  for (const std::string& group_key : group_keys) key.push_back(cohort.group().at(group_key));
  return key;
}

}  // namespace

absl::StatusOr<OpenedProject> OpenProject(const Call& call, const std::string& name) {
  OpenedProject project;
  ASSIGN_OR_RETURN(project.name, ParseProjectName(name));
  ASSIGN_OR_RETURN(project.id, FindProject(call.database(), project.name));
  ASSIGN_OR_RETURN(auto policies, ReadSettings<v1::Policy>(call.database(), project.name));
  project.policy = policies[""];
  return project;
}

absl::StatusOr<OpenedProject> OpenProjectOfRun(const Call& call, const std::string& run) {
  ASSIGN_OR_RETURN(const ResourceName name, ParseResourceName(run, "runs"));
  return OpenProject(call, "projects/" + name.project);
}

std::vector<std::string> GroupKeys(const v1::Policy& policy,
                                   const google::protobuf::RepeatedPtrField<std::string>& more) {
  std::vector<std::string> keys;
  for (const std::string& label : policy.series_labels())
    keys.push_back(std::string(kLabelPrefix) + label);
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

std::vector<CohortRuns> SplitIntoCohorts(std::vector<StoredRun> runs,
                                         const std::vector<std::string>& group_keys) {
  std::map<std::vector<std::string>, CohortRuns> cohorts;
  for (StoredRun& stored : std::views::reverse(runs)) {
    v1::Cohort cohort = CohortOf(stored.run, group_keys);
    CohortRuns& found = cohorts[KeyOf(cohort, group_keys)];
    if (found.runs.empty()) {
      found.cohort = std::move(cohort);
      found.cohort.set_text(CohortText(found.cohort));
    }
    found.runs.push_back(std::move(stored));
  }
  std::vector<CohortRuns> list;
  list.reserve(cohorts.size());
  for (auto& [key, cohort] : cohorts) list.push_back(std::move(cohort));
  return list;
}

bool MayBeOfCohort(const v1::Run& broken, const v1::Run& member, const v1::Policy& policy) {
  const std::vector<std::string> keys = GroupKeys(policy);
  v1::Cohort own = CohortOf(broken, keys);
  if (own.platform().empty()) own.set_platform(member.platform());
  if (own.target() == v1::TARGET_UNSPECIFIED) own.set_target(member.target());
  return KeyOf(own, keys) == KeyOf(CohortOf(member, keys), keys);
}

std::vector<RunCondition> ConditionsOfUsableRuns() {
  return {{"status", "", "=", "ok"}, {"excluded", "", "=", "false"}, {"copy_of", "", "=", ""}};
}

RunQuery QueryOfCohort(const OpenedProject& project, const v1::Cohort& cohort,
                       std::vector<RunCondition> conditions) {
  conditions.insert(conditions.end(), {{"test", "", "=", cohort.test()},
                                       {"platform", "", "=", cohort.platform()},
                                       {"target", "", "=", WordOf(cohort.target())}});
  for (const auto& [key, value] : cohort.group()) {
    conditions.push_back(key.starts_with(kLabelPrefix)
                             ? RunCondition{"labels", key.substr(kLabelPrefix.size()), "=", value}
                             : RunCondition{"branch", "", "=", value});
  }
  return {.project = project.name, .conditions = std::move(conditions)};
}

absl::StatusOr<bool> KeepToBaseBranch(const Call& call, const OpenedProject& project,
                                      const std::string& test, RunQuery& query) {
  if (std::ranges::count(query.conditions, "branch", &RunCondition::field) > 0) return false;
  ASSIGN_OR_RETURN(const std::vector<std::string> branches,
                   SelectBranches(call.database(), project.id, test));
  const std::string& chosen = project.policy.base_branch();
  query.base_branch = chosen.empty() && !branches.empty() ? branches.front() : chosen;
  return std::ranges::any_of(branches, [&](const std::string& branch) {
    return !branch.empty() && branch != query.base_branch;
  });
}

}  // namespace fabscope
