#include "server/analysis/history/verdict.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "server/analysis/history/budgets.h"

namespace fabscope::history {
namespace {

std::pair<int, bool> Gravity(v1::CheckOutcome outcome) {
  const bool lacks_verdict = outcome == v1::CHECK_OUTCOME_NO_VERDICT;
  return {lacks_verdict ? v1::CHECK_OUTCOME_FAILED : outcome, lacks_verdict};
}

int64_t CountTests(const std::vector<v1::TestCheck>& tests, v1::CheckOutcome outcome) {
  return std::ranges::count(tests, outcome, &v1::TestCheck::outcome);
}

std::string Headline(const std::vector<v1::TestCheck>& tests) {
  const std::string all = Counted(std::ssize(tests), "test");
  const int64_t failed = CountTests(tests, v1::CHECK_OUTCOME_FAILED);
  const int64_t blind = CountTests(tests, v1::CHECK_OUTCOME_NO_VERDICT);
  const int64_t passed = CountTests(tests, v1::CHECK_OUTCOME_PASSED);
  const int64_t first = CountTests(tests, v1::CHECK_OUTCOME_SKIPPED);
  std::vector<std::string> sentences;
  if (failed > 0) sentences.push_back(fmt::format("Failed: {} of {}.", failed, all));
  if (blind > 0) sentences.push_back(fmt::format("No verdict on {} of {}.", blind, all));
  if (sentences.empty() && passed > 0)
    sentences.push_back(fmt::format("Passed: no regression in {}.", Counted(passed, "test")));
  if (first > 0) {
    sentences.push_back(
        fmt::format("Not judged: {} that ran for the first time.", Counted(first, "test")));
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

// What a reader of the first line alone must not miss.
std::string Reservations(const std::vector<v1::TestCheck>& tests) {
  std::string text;
  const auto add = [&](std::string_view label, bool (*applies)(const v1::CheckResult&)) {
    int64_t count = 0;
    for (const v1::TestCheck& test : tests) count += std::ranges::count_if(test.results(), applies);
    if (count > 0) text += fmt::format(" {}: {}.", label, Counted(count, "figure"));
  };
  add("Accepted as meant", [](const v1::CheckResult& result) {
    return result.outcome() == v1::CHECK_OUTCOME_ACCEPTED && result.kind() == v1::CHECK_KIND_FIGURE;
  });
  add("A slow repeat was past the limit",
      [](const v1::CheckResult& result) { return result.has_slow_repeat(); });
  add("In a drift, which `fabscope changes` describes",
      [](const v1::CheckResult& result) { return result.drifting(); });
  add("Missing, and so not judged",
      [](const v1::CheckResult& result) { return result.outcome() == v1::CHECK_OUTCOME_MISSING; });
  return text;
}

}  // namespace

v1::Check Conclude(std::vector<v1::TestCheck> tests, const std::vector<v1::Budget>& asked) {
  FlagIdleBudgets(tests, asked);
  for (v1::TestCheck& test : tests) {
    auto& results = *test.mutable_results();
    std::stable_sort(
        results.pointer_begin(), results.pointer_end(),
        [](const auto* a, const auto* b) { return Gravity(a->outcome()) < Gravity(b->outcome()); });
  }
  std::ranges::stable_sort(tests, {},
                           [](const v1::TestCheck& test) { return Gravity(test.outcome()); });
  v1::Check check;
  check.set_outcome(v1::CHECK_OUTCOME_PASSED);
  for (const v1::CheckOutcome graver : {v1::CHECK_OUTCOME_NO_VERDICT, v1::CHECK_OUTCOME_FAILED}) {
    if (CountTests(tests, graver) > 0) check.set_outcome(graver);
  }
  check.set_text(Headline(tests) +
                 (check.outcome() == v1::CHECK_OUTCOME_PASSED ? Reservations(tests) : ""));
  check.mutable_tests()->Add(tests.begin(), tests.end());
  return check;
}

}  // namespace fabscope::history
