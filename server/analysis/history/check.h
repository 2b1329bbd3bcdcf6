// The verdict on the runs of one test, and on a whole check.
#pragma once

#include "fabscope/v1/check.pb.h"
#include "server/model/history.h"

namespace fabscope::history {

// Of usable runs, oldest first: how many of the oldest are no part of a recent baseline.
size_t StaleRuns(const std::vector<v1::Run>& runs);

struct CheckRules {
  // With the request's budgets.
  v1::Policy policy;
  bool require_baseline = false;
  // In the whole check, whose chance of a false failure they share.
  size_t tests = 1;
};

struct CheckedRuns {
  RunHistory candidates;
  RunHistory baseline;
  // Of one run each: those whose regressions somebody accepted, and that the baseline lacks.
  std::vector<RunHistory> accepted;
};

// Sets the outcome, the runs and the results.
void CheckTest(CheckedRuns runs, const CheckRules& rules, v1::TestCheck& test);

v1::TestCheck MissingTest(const std::string& name);

// `asked` are the budgets of the request.
v1::Check Conclude(std::vector<v1::TestCheck> tests, const std::vector<v1::Budget>& asked = {});

}  // namespace fabscope::history
