#include "server/service/calls/guidance_calls.h"

#include <cmath>

#include "base/status.h"
#include "base/text.h"
#include "present/rule_text.h"
#include "server/analysis/guidance/guidance.h"
#include "server/service/log.h"
#include "server/service/open_run.h"
#include "server/service/paging.h"
#include "server/service/resource_names.h"
#include "server/store/settings.h"

namespace fabscope {
namespace {

using guidance::RuleSettings;

std::string LinkOfRule(const Call& call, const std::string& id) {
  return call.backend.web_address + "/rules/" + id;
}

absl::StatusOr<v1::Rule> FindRule(const std::string& id, const RuleSettings& settings) {
  for (v1::Rule& rule : guidance::DescribeRules(settings)) {
    if (EqualsIgnoringCase(rule.id(), id)) return std::move(rule);
  }
  return Fail(v1::ERROR_REASON_NOT_FOUND, "there is no rule '{}'; `fabscope rules` lists them",
              Excerpt(id));
}

}  // namespace

absl::StatusOr<v1::Guidance> GetGuidance(const Call& call, const v1::GetGuidanceRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(call, request.run()));
  ASSIGN_OR_RETURN(const Tables traced, run.TracedTables(call));
  ASSIGN_OR_RETURN(const ResourceName name, ParseResourceName(request.run(), "runs"));
  ASSIGN_OR_RETURN(const RuleSettings settings,
                   ReadSettings<v1::RuleSetting>(call.database(), name.project));
  ASSIGN_OR_RETURN(v1::Guidance answer,
                   run.Blame(guidance::Judge(run.Trace(call), traced, settings, call.limits())));
  answer.set_run(run.name());
  for (v1::RuleResult& result : *answer.mutable_results())
    result.set_link(LinkOfRule(call, result.rule()));
  return answer;
}

absl::StatusOr<v1::ListRulesResponse> ListRules(const Call& call,
                                                const v1::ListRulesRequest& request) {
  ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  RuleSettings settings;
  if (!request.parent().empty()) {
    ASSIGN_OR_RETURN(const std::string project, ParseProjectName(request.parent()));
    ASSIGN_OR_RETURN(settings, ReadSettings<v1::RuleSetting>(call.database(), project));
  }
  std::vector<v1::Rule> rules = guidance::DescribeRules(settings);
  v1::ListRulesResponse response;
  response.set_next_page_token(page.Cut(rules));
  for (v1::Rule& rule : rules) {
    rule.set_link(LinkOfRule(call, rule.id()));
    *response.add_rules() = std::move(rule);
  }
  return response;
}

absl::StatusOr<v1::Rule> UpdateRule(const Call& call, const v1::UpdateRuleRequest& request) {
  ASSIGN_OR_RETURN(const std::string project, ParseProjectName(request.parent()));
  ASSIGN_OR_RETURN(v1::Rule rule, FindRule(request.id(), {}));
  if (!std::isfinite(request.setting().threshold()) || request.setting().threshold() < 0)
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "a threshold is a number from 0 up");
  RETURN_IF_ERROR(
      ChangeSetting(call.database(), project, rule.id(), request.setting(), request.reset()));
  LogInfo("rule_changed",
          {{"project", request.parent()}, {"rule", rule.id()}, {"token", call.caller.id()}});
  ASSIGN_OR_RETURN(const RuleSettings settings,
                   ReadSettings<v1::RuleSetting>(call.database(), project));
  ASSIGN_OR_RETURN(rule, FindRule(request.id(), settings));
  rule.set_link(LinkOfRule(call, rule.id()));
  return rule;
}

absl::StatusOr<std::string> RulePage(const std::string& id) {
  ASSIGN_OR_RETURN(const v1::Rule rule, FindRule(id, {}));
  return RuleText(rule);
}

}  // namespace fabscope
