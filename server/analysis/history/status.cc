#include "server/analysis/history/status.h"

#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "present/figures.h"
#include "present/history_text.h"
#include "server/analysis/history/builds.h"
#include "server/analysis/history/points.h"
#include "server/analysis/history/traits.h"
#include "server/catalog/build.h"
#include "server/catalog/catalog.h"

namespace fabscope::history {
namespace {

constexpr size_t kTrendCommits = 20;
constexpr size_t kUsualFigures = 3;
constexpr size_t kMostChosenFigures = 8;
constexpr int kShownChanges = 3;

struct Headliner {
  const SeriesKey* key = nullptr;
  std::vector<SeriesPoint> points;
};

// One line through a build's figures of several stages would show steps that are none.
std::vector<SeriesPoint> PointsOfNewestStage(const RunHistory& history, const Commits& commits,
                                             const SeriesKey& key) {
  std::vector<RunFigure> figures = history.series.at(key);
  if (std::map<size_t, double> stages = StagesOf(history, key);
      !stages.empty() && !figures.empty()) {
    const double newest = stages[figures.back().run];
    std::erase_if(figures, [&](const RunFigure& figure) { return stages[figure.run] != newest; });
  }
  return commits.PointsOf(figures);
}

// The user's own figures come first, unless there are too many to have been picked for that.
std::vector<Headliner> UsualHeadliners(std::vector<Headliner> all) {
  constexpr int32_t kAboveAllDeclared = 100;
  const auto is_users = [](const Headliner& one) { return one.key->source == v1::SOURCE_USER; };
  const bool has_few_of_users = std::ranges::count_if(all, is_users) < std::ssize(all) &&
                                std::cmp_less(std::ranges::count_if(all, is_users), kUsualFigures);
  const auto rank = [&](const Headliner& one) {
    const catalog::MetricKind kind = catalog::KindOfMetric(one.key->metric, one.key->source);
    const int32_t prominence =
        is_users(one) && has_few_of_users ? kAboveAllDeclared : kind.prominence;
    return std::tuple(one.points.back().place, prominence, is_users(one), kind.gated,
                      prominence > 0 ? one.points.back().value : 0);
  };
  std::ranges::stable_sort(all, std::greater(), rank);
  std::vector<Headliner> chosen;
  // Timing has a place of its own.
  std::set<std::string_view> metrics = {metric_id::kTimingWnsNs};
  for (Headliner& one : all) {
    const auto [place, prominence, users, gated, size] = rank(one);
    const bool is_current = chosen.empty() || place == chosen.front().points.back().place;
    if (chosen.size() < kUsualFigures && is_current &&
        (prominence > 0 || users || (gated && chosen.empty() && one.points.back().value != 0)) &&
        metrics.insert(one.key->metric).second)
      chosen.push_back(std::move(one));
  }
  return chosen;
}

std::vector<Headliner> ChosenHeadliners(const std::vector<Headliner>& all,
                                        const v1::Policy& policy) {
  std::vector<Headliner> chosen;
  for (const std::string& pattern : policy.status_figures()) {
    const MetricName name = ParseMetricName(pattern);
    for (const Headliner& one : all) {
      const bool matches = MatchesWhole(one.key->metric, name.metric) &&
                           MatchesWhole(one.key->subject, name.subject.value_or("*"));
      if (matches && chosen.size() < kMostChosenFigures &&
          std::ranges::count(chosen, one.key, &Headliner::key) == 0)
        chosen.push_back(one);
    }
  }
  return chosen;
}

void AddHeadlineFigures(const RunHistory& history, const v1::Policy& policy,
                        v1::TestStatus& status) {
  const Commits commits(history.runs);
  std::vector<Headliner> all;
  for (const SeriesKey& key : std::views::keys(history.series)) {
    std::vector<SeriesPoint> points = PointsOfNewestStage(history, commits, key);
    if (!points.empty()) all.push_back({&key, std::move(points)});
  }
  std::vector<Headliner> chosen = ChosenHeadliners(all, policy);
  if (chosen.empty()) chosen = UsualHeadliners(std::move(all));
  for (const auto& [key, points] : chosen) {
    v1::StatusFigure& figure = *status.add_figures();
    figure.set_metric(key->metric);
    figure.set_subject(key->subject);
    figure.set_unit(std::string(catalog::KindOfMetric(key->metric, key->source).unit));
    figure.set_value(points.back().value);
    const v1::Run& last = history.runs[points.back().last_run];
    figure.set_of_earlier_commit(last.name() != status.run() &&
                                 (ExactCommitOf(last).empty() || last.commit() != status.commit()));
    for (const SeriesPoint& point : std::span(points).last(std::min(points.size(), kTrendCommits)))
      figure.add_trend(static_cast<float>(point.value));
  }
}

void AddTiming(const RunHistory& history, size_t run, v1::TestStatus& status) {
  for (const auto& [key, figures] : history.series) {
    const auto own = std::ranges::find(figures, run, &RunFigure::run);
    if (!key.subject.empty() || own == figures.end() || own->quality != v1::QUALITY_GOOD) continue;
    if (key.metric == metric_id::kTimingMet) status.set_timing_met(own->value != 0);
    if (key.metric == metric_id::kTimingWnsNs) status.set_wns_ns(own->value);
  }
}

void AddOpenChanges(const std::vector<v1::Change>& changes, v1::TestStatus& status) {
  for (const v1::Change& change : std::views::reverse(changes)) {
    if (change.review() != v1::REVIEW_UNSPECIFIED) continue;
    status.set_open_change_count(status.open_change_count() + 1);
    if (change.effect() == v1::EFFECT_REGRESSION)
      status.set_open_regression_count(status.open_regression_count() + 1);
    if (status.open_changes_size() == kShownChanges) continue;
    v1::OpenChange& open = *status.add_open_changes();
    open.set_run(change.run());
    open.set_previous_run(change.previous_run());
    open.set_text(change.text());
    open.set_effect(change.effect());
  }
}

// The points of a sweep pass for repeats, unless the policy tells them apart.
std::string NoteOnUnlikeRepeats(const std::vector<v1::Run>& runs) {
  const std::string_view commit = ExactCommitOf(runs.back());
  std::set<std::map<std::string, std::string>> labellings;
  for (const v1::Run& run : runs) {
    if (!commit.empty() && ExactCommitOf(run) == commit)
      labellings.emplace(run.labels().begin(), run.labels().end());
  }
  if (labellings.size() < 2) return "";
  return fmt::format("These are medians over runs with {} different sets of labels.",
                     labellings.size());
}

std::string SentenceOfResult(const v1::CheckResult& result) {
  if (result.kind() == v1::CHECK_KIND_FIGURE && result.has_change_pct()) {
    // A time that fell can fail because the work changed, and then that is the reason.
    const bool needs_detail =
        result.work().calls() != result.work().baseline_calls() || !result.has_limit();
    return fmt::format(
        "{}{} is {}, {} from {}{}", result.name(), result.per_call() ? " per call" : "",
        Rounded(result.value()), PercentText(result.change_pct()), Rounded(result.baseline()),
        needs_detail && !result.detail().empty() ? " (" + result.detail() + ")" : "");
  }
  if (result.kind() == v1::CHECK_KIND_BUDGET && result.has_value())
    return fmt::format("{} is not met: it is {}", result.name(), Rounded(result.value()));
  if (result.kind() == v1::CHECK_KIND_RUN && !result.detail().empty()) return result.detail();
  return result.name() + (result.detail().empty() ? "" : ": " + result.detail());
}

std::string CountOfEntries(const v1::ProjectStatus& status) {
  std::set<std::string_view> names;
  for (const v1::TestStatus& entry : status.tests()) names.insert(entry.cohort().test());
  std::string tests = Counted(std::ssize(names), "test");
  if (std::ssize(names) == status.tests_size()) return tests;
  return fmt::format("{} in {}", tests, Counted(status.tests_size(), "set-up"));
}

}  // namespace

v1::TestStatus DescribeStanding(RunHistory figures, const std::vector<v1::Change>& changes,
                                const v1::Policy& policy) {
  v1::TestStatus status;
  status.set_run(figures.runs.back().name());
  status.set_commit(figures.runs.back().commit());
  std::vector<int64_t> uploads;
  uploads.reserve(figures.runs.size());
  for (const v1::Run& run : figures.runs) uploads.push_back(run.create_time().seconds());
  status.mutable_last_run_time()->set_seconds(std::ranges::max(uploads));
  if (const std::optional<int64_t> due = DueTime(std::move(uploads), policy))
    status.mutable_due_time()->set_seconds(*due);
  status.set_reason(NoteOnUnlikeRepeats(figures.runs));
  AddTiming(figures, figures.runs.size() - 1, status);
  DropOtherSources(figures);
  AddHeadlineFigures(figures, policy, status);
  AddOpenChanges(changes, status);
  return status;
}

std::string ReasonOfCheck(const v1::TestCheck& test) {
  const bool has_failed = test.outcome() == v1::CHECK_OUTCOME_FAILED;
  if (test.outcome() == v1::CHECK_OUTCOME_SKIPPED) return test.baseline_text();
  std::vector<const v1::CheckResult*> news;
  for (const v1::CheckResult& result : test.results()) {
    const bool is_news = test.outcome() == v1::CHECK_OUTCOME_PASSED
                             ? result.outcome() == v1::CHECK_OUTCOME_ACCEPTED
                             : result.outcome() == test.outcome();
    if (is_news) news.push_back(&result);
  }
  if (news.empty()) return test.outcome() == v1::CHECK_OUTCOME_PASSED ? "" : test.baseline_text();
  std::string text = SentenceOfResult(*news.front());
  if (test.outcome() == v1::CHECK_OUTCOME_PASSED) text = "Accepted: " + text;
  if (has_failed && news.size() > 1) text += fmt::format(", and {} more failed", news.size() - 1);
  return text.ends_with('.') ? text : text + ".";
}

std::optional<int64_t> DueTime(std::vector<int64_t> uploads, const v1::Policy& policy) {
  constexpr int64_t kHour = 3600;
  constexpr size_t kLeastGaps = 5;
  constexpr size_t kRecentGaps = 20;
  std::ranges::sort(uploads, std::greater());
  if (policy.has_overdue_hours()) {
    if (policy.overdue_hours() == 0) return std::nullopt;
    return uploads.front() + std::llround(policy.overdue_hours() * kHour);
  }
  // Uploads within an hour of each other are of one job, and set no rhythm.
  std::vector<int64_t> gaps;
  for (size_t i = 1; i < uploads.size() && gaps.size() < kRecentGaps; ++i) {
    if (const int64_t gap = uploads[i - 1] - uploads[i]; gap >= kHour) gaps.push_back(gap);
  }
  if (gaps.size() < kLeastGaps) return std::nullopt;
  return uploads.front() + 3 * std::ranges::max(gaps) / 2;
}

void ConcludeStatus(int64_t now_seconds, v1::ProjectStatus& status) {
  auto& tests = *status.mutable_tests();
  for (v1::TestStatus& test : tests)
    test.set_overdue(test.has_due_time() && test.due_time().seconds() <= now_seconds);
  const auto gravity = [](const v1::TestStatus* test) {
    return std::tuple<bool, bool, bool, bool, const std::string&>(
        test->outcome() != v1::CHECK_OUTCOME_FAILED,
        test->outcome() != v1::CHECK_OUTCOME_NO_VERDICT, !test->overdue(),
        test->open_regression_count() == 0, test->cohort().text());
  };
  std::sort(tests.pointer_begin(), tests.pointer_end(),
            [&](const auto* a, const auto* b) { return gravity(a) < gravity(b); });
  std::vector<std::string> parts;
  status.set_outcome(v1::CHECK_OUTCOME_SKIPPED);
  for (const auto& [outcome, words] : {std::pair(v1::CHECK_OUTCOME_FAILED, "failed"),
                                       {v1::CHECK_OUTCOME_NO_VERDICT, "without a verdict"},
                                       {v1::CHECK_OUTCOME_PASSED, "passed"},
                                       {v1::CHECK_OUTCOME_SKIPPED, "not judged"}}) {
    const int64_t count = std::ranges::count(tests, outcome, &v1::TestStatus::outcome);
    if (count == 0) continue;
    if (parts.empty()) status.set_outcome(outcome);
    parts.push_back(fmt::format("{} {}", count, words));
  }
  std::string text =
      tests.empty() ? "No test has run."
                    : fmt::format("Of {}: {}.", CountOfEntries(status), fmt::join(parts, ", "));
  if (const int64_t late = std::ranges::count_if(tests, &v1::TestStatus::overdue); late > 0)
    text += fmt::format(" Overdue: {}.", late);
  int64_t regressions = 0;
  for (const v1::TestStatus& test : tests) regressions += test.open_regression_count();
  if (regressions > 0)
    text += fmt::format(" Not yet reviewed: {}.", Counted(regressions, "regression"));
  status.set_text(text);
}

}  // namespace fabscope::history
