#include "server/analysis/history/budgets.h"

#include <algorithm>
#include <set>

#include "present/history_text.h"
#include "present/operators.h"
#include "server/analysis/history/points.h"
#include "server/analysis/history/tolerance.h"

namespace fabscope::history {
namespace {

std::string NameOfBudget(const v1::Budget& budget) { return "budget " + BudgetText(budget); }

v1::CheckResult FailureOfBudget(const v1::Budget& budget) {
  v1::CheckResult result;
  result.set_kind(v1::CHECK_KIND_BUDGET);
  result.set_outcome(v1::CHECK_OUTCOME_FAILED);
  result.set_name(NameOfBudget(budget));
  result.set_metric(budget.metric());
  result.set_subject(budget.subject());
  return result;
}

v1::CheckResult JudgeFigure(v1::Budget budget, const SeriesKey& key,
                            const std::vector<RunFigure>& figures) {
  if (!key.subject.empty()) budget.set_subject(key.subject);
  v1::CheckResult result = FailureOfBudget(budget);
  result.set_source(key.source);
  result.set_limit(budget.limit());
  std::vector<double> values;
  for (const RunFigure& figure : figures) {
    if (figure.quality == v1::QUALITY_GOOD) values.push_back(figure.value);
  }
  if (values.empty()) {
    result.set_detail("the capture is incomplete, so the budget cannot be shown to hold");
    return result;
  }
  const bool is_cap =
      budget.met_if() == v1::OPERATOR_BELOW || budget.met_if() == v1::OPERATOR_AT_MOST;
  result.set_value(BetterMedian(values, is_cap ? v1::BETTER_LOWER : v1::BETTER_HIGHER));
  if (Meets(result.value(), budget.met_if(), budget.limit()))
    result.set_outcome(v1::CHECK_OUTCOME_PASSED);
  return result;
}

}  // namespace

std::vector<v1::CheckResult> JudgeBudgets(RunHistory candidates,
                                          const std::vector<SeriesKey>& vanished,
                                          const v1::Policy& policy) {
  std::ranges::for_each(candidates.runs, LetCount);
  DropOtherSources(candidates);
  std::vector<v1::CheckResult> results;
  for (const v1::Budget& budget : policy.budgets()) {
    if (!budget.test().empty() && budget.test() != candidates.runs.front().test()) continue;
    const size_t before = results.size();
    for (auto series = candidates.series.lower_bound({budget.metric()});
         series != candidates.series.end() && series->first.metric == budget.metric(); ++series) {
      if (!budget.has_subject() || budget.subject() == series->first.subject)
        results.push_back(JudgeFigure(budget, series->first, series->second));
    }
    if (results.size() > before) continue;
    results.push_back(FailureOfBudget(budget));
    results.back().set_detail("the run has no such figure");
    const bool had_it = std::ranges::any_of(vanished, [&](const SeriesKey& key) {
      return key.metric == budget.metric() &&
             (!budget.has_subject() || key.subject == budget.subject());
    });
    if (budget.test().empty() && !had_it) results.back().set_outcome(v1::CHECK_OUTCOME_SKIPPED);
  }
  std::set<std::string> names;
  std::erase_if(results,
                [&](const v1::CheckResult& result) { return !names.insert(result.name()).second; });
  return results;
}

void FlagIdleBudgets(std::vector<v1::TestCheck>& tests, const std::vector<v1::Budget>& asked) {
  // Each metric by itself, and with its subject.
  std::set<std::pair<std::string, std::string>> judged;
  for (const v1::TestCheck& test : tests) {
    for (const v1::CheckResult& result : test.results()) {
      if (result.kind() == v1::CHECK_KIND_BUDGET && result.outcome() != v1::CHECK_OUTCOME_SKIPPED)
        judged.insert({{result.metric(), ""}, {result.metric(), result.subject()}});
    }
  }
  for (v1::TestCheck& test : tests) {
    for (v1::CheckResult& result : *test.mutable_results()) {
      if (result.kind() != v1::CHECK_KIND_BUDGET ||
          judged.contains({result.metric(), result.subject()}))
        continue;
      const bool fails = std::ranges::count(asked, result.name(), NameOfBudget) > 0;
      result.set_outcome(fails ? v1::CHECK_OUTCOME_FAILED : v1::CHECK_OUTCOME_MISSING);
      if (fails) test.set_outcome(v1::CHECK_OUTCOME_FAILED);
    }
  }
}

}  // namespace fabscope::history
