// Judges a run by the rules.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "fabscope/v1/guidance.pb.h"
#include "present/table.h"
#include "server/model/limits.h"
#include "server/model/trace.h"

namespace fabscope::guidance {

// By the rule's id.
using RuleSettings = std::map<std::string, v1::RuleSetting>;

// Every rule with a project's changes, but without its link.
std::vector<v1::Rule> DescribeRules(const RuleSettings& settings);

// `traced` is ComputeTraceTables of everything. The answer lacks the run's name and the links.
absl::StatusOr<v1::Guidance> Judge(const TraceReader& reader, const Tables& traced,
                                   const RuleSettings& settings, const Limits& limits = {});

}  // namespace fabscope::guidance
