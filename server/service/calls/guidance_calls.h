// The use cases of v1::GuidanceService.
#pragma once

#include <string>

#include "fabscope/v1/guidance.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::Guidance> GetGuidance(const Call& call, const v1::GetGuidanceRequest& request);
absl::StatusOr<v1::ListRulesResponse> ListRules(const Call& call,
                                                const v1::ListRulesRequest& request);
absl::StatusOr<v1::Rule> UpdateRule(const Call& call, const v1::UpdateRuleRequest& request);

// What a rule's link leads to: plain text, the same for every project.
absl::StatusOr<std::string> RulePage(const std::string& id);

}  // namespace fabscope
