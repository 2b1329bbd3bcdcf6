#include "server/service/request_checks.h"

#include <cmath>
#include <set>

#include <absl/strings/str_join.h>
#include <re2/re2.h>

#include "base/commit_ids.h"
#include "base/enum_words.h"
#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"
#include "server/model/span.h"
#include "server/service/resource_names.h"

namespace fabscope {
namespace {

// Leaves room to count on from the highest, and fits a JavaScript number.
constexpr int64_t kMaxOrder = int64_t{1} << 53;

absl::Status CheckText(std::string_view what, std::string_view text, const Limits& limits) {
  if (!IsText(text))
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "{} is not UTF-8 text; convert it, and leave out NUL bytes", what);
  if (std::ssize(text) <= limits.text_bytes) return absl::OkStatus();
  return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED, "{} is longer than {} bytes; shorten it", what,
              limits.text_bytes);
}

absl::Status CheckCount(std::string_view what, int64_t count, int64_t limit) {
  if (count <= limit) return absl::OkStatus();
  return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED, "there are {} {}, and the limit is {}; give fewer",
              count, what, limit);
}

template <typename Files>
absl::Status CheckPaths(const Files& files, const Limits& limits) {
  RETURN_IF_ERROR(CheckCount("files", files.size(), limits.files_per_run));
  std::set<std::string_view> paths;
  for (const auto& file : files) {
    if (!IsSafePath(file.path())) {
      return Fail(v1::ERROR_REASON_BAD_REQUEST, "'{}' is not a relative path without `.` and `..`",
                  Excerpt(file.path()));
    }
    if (!paths.insert(file.path()).second) {
      return Fail(v1::ERROR_REASON_BAD_REQUEST,
                  "two files have the path {}; rename one, or upload their common folder",
                  file.path());
    }
  }
  return absl::OkStatus();
}

absl::Status CheckUserMetrics(const v1::RunSpec& spec, const Limits& limits) {
  RETURN_IF_ERROR(CheckCount("metrics", spec.metrics_size(), limits.user_metrics_per_run));
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const v1::Metric& metric : spec.metrics()) {
    RETURN_IF_ERROR(CheckText("a metric's name", metric.name(), limits));
    RETURN_IF_ERROR(CheckText("a metric's subject", metric.subject(), limits));
    if (metric.name().empty() || !std::isfinite(metric.value())) {
      return Fail(v1::ERROR_REASON_BAD_REQUEST, "the metric '{}' needs a name and a finite value",
                  metric.name());
    }
    if (!seen.emplace(metric.name(), metric.subject()).second) {
      return Fail(v1::ERROR_REASON_BAD_REQUEST,
                  "the metric '{}' is given twice; give each name and subject once", metric.name());
    }
  }
  return absl::OkStatus();
}

absl::Status CheckArrayOptions(const v1::ArrayOptions& options, const Limits& limits) {
  RETURN_IF_ERROR(CheckCount("slots", options.slots_size(), 8));
  RETURN_IF_ERROR(
      CheckText("the trace's options",
                options.trace() + options.config() + absl::StrJoin(options.slots(), ","), limits));
  const bool has_clock =
      !options.has_clock_mhz() || (options.clock_mhz() >= 1 && options.clock_mhz() <= 100'000);
  if (!has_clock)
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "the AI Engine's clock is in MHz, from 1 to 100000");
  if (options.column_shift() < -127 || options.column_shift() > 127)
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "a column shift is from -127 to 127");
  if (options.delay().value() < 0 || options.delay().value() > kMaxTime)
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "a delay is a time or an iteration from 0 up");
  return absl::OkStatus();
}

absl::Status CheckCommit(const v1::Commit& commit, const Limits& limits) {
  constexpr int kMaxParents = 100;
  constexpr int kMaxWorkIds = 10;
  // The end of the year 9999, as for any Timestamp.
  constexpr int64_t kLastSecond = 253'402'300'799;
  RETURN_IF_ERROR(CheckCount("parents of a commit", commit.parents_size(), kMaxParents));
  RETURN_IF_ERROR(CheckCount("work ids of a commit", commit.work_ids_size(), kMaxWorkIds));
  if (!IsWholeHash(commit.id()) || !std::ranges::all_of(commit.parents(), IsWholeHash) ||
      !std::ranges::all_of(commit.work_ids(), IsWholeHash)) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "a commit's id, parents and work ids are whole hashes in lower case");
  }
  if (commit.time().seconds() < 0 || commit.time().seconds() > kLastSecond)
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "a commit's time is in the years 1970 to 9999");
  return CheckText("a commit's subject", commit.subject(), limits);
}

// Everyone who reads the project sees it, as a link.
absl::Status CheckRepositoryUrl(const std::string& url) {
  static const RE2 kWebPage(R"(https?://[^/@?#\s[:cntrl:]]+(/[^?#\s[:cntrl:]]*)?)");
  if (url.empty() || RE2::FullMatch(url, kWebPage)) return absl::OkStatus();
  return Fail(v1::ERROR_REASON_BAD_REQUEST,
              "give the repository's web page, such as https://example.com/team/radar, without a "
              "user, a password or a query");
}

absl::Status CheckSpec(const v1::RunSpec& spec, const Limits& limits) {
  if (!spec.run_id().empty()) RETURN_IF_ERROR(CheckRunId(spec.run_id()));
  if (spec.order() < -kMaxOrder || spec.order() > kMaxOrder) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "an order is at most {} either way", kMaxOrder);
  }
  RETURN_IF_ERROR(CheckText("the test", spec.test(), limits));
  RETURN_IF_ERROR(CheckText("the commit", spec.commit(), limits));
  if (spec.has_git()) RETURN_IF_ERROR(CheckCommit(spec.git(), limits));
  RETURN_IF_ERROR(CheckText("the branch", spec.branch(), limits));
  RETURN_IF_ERROR(CheckText("the platform", spec.platform(), limits));
  RETURN_IF_ERROR(CheckText("the job's link", spec.job_url(), limits));
  if (!spec.job_url().empty() && !spec.job_url().starts_with("http://") &&
      !spec.job_url().starts_with("https://"))
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "the job's link must start with http:// or https://");
  RETURN_IF_ERROR(CheckLabels(spec.labels(), limits));
  return CheckUserMetrics(spec, limits);
}

}  // namespace

absl::Status CheckLabels(const google::protobuf::Map<std::string, std::string>& labels,
                         const Limits& limits) {
  RETURN_IF_ERROR(CheckCount("labels", std::ssize(labels), limits.labels_per_run));
  for (const auto& [key, value] : labels) {
    if (key.empty()) return Fail(v1::ERROR_REASON_BAD_REQUEST, "a label needs a key");
    RETURN_IF_ERROR(CheckText("a label's key", key, limits));
    RETURN_IF_ERROR(CheckText("a label's value", value, limits));
  }
  return absl::OkStatus();
}

absl::Status CheckRunId(const std::string& run_id) {
  if (run_id != kLatestRun) return CheckId("a run's name", run_id);
  return Fail(v1::ERROR_REASON_BAD_REQUEST,
              "`latest` always means a project's newest run; choose another name");
}

absl::Status CheckRequest(const v1::PlanUploadRequest& request, const Limits& limits) {
  RETURN_IF_ERROR(ParseProjectName(request.parent()).status());
  return CheckPaths(request.files(), limits);
}

absl::Status CheckRequest(const v1::CreateUploadRequest& request, const Limits& limits) {
  RETURN_IF_ERROR(CheckId("request_id", request.request_id()));
  RETURN_IF_ERROR(CheckSpec(request.spec(), limits));
  RETURN_IF_ERROR(CheckCount("ancestors", request.ancestors_size(), kMaxAncestors));
  for (const v1::Commit& ancestor : request.ancestors())
    RETURN_IF_ERROR(CheckCommit(ancestor, limits));
  RETURN_IF_ERROR(CheckArrayOptions(request.spec().array(), limits));
  RETURN_IF_ERROR(CheckPaths(request.files(), limits));
  if (request.files().empty() && request.spec().metrics().empty() && !request.spec().failed()) {
    return Fail(v1::ERROR_REASON_NO_PROFILING_FILES,
                "an upload needs files or metrics, unless it failed");
  }
  int64_t room = limits.upload_bytes;
  for (const v1::UploadFile& file : request.files()) {
    if (file.size_bytes() < 0)
      return Fail(v1::ERROR_REASON_BAD_REQUEST, "{} has a negative size", file.path());
    if (file.size_bytes() > room) {
      return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED,
                  "with {}, the files are past the limit of {} for a run; exclude some, or raise "
                  "the server's upload_bytes",
                  file.path(), ByteSize(limits.upload_bytes));
    }
    room -= file.size_bytes();
  }
  return absl::OkStatus();
}

absl::Status CheckComparison(const v1::Comparison& comparison, const Limits& limits) {
  RETURN_IF_ERROR(CheckCount("renames", comparison.renames_size(), limits.filter_terms));
  RETURN_IF_ERROR(CheckText("the anchor", comparison.anchor().name(), limits));
  return CheckSpanFilter(comparison.filter(), limits);
}

absl::Status CheckSpanFilter(const v1::SpanFilter& filter, const Limits& limits) {
  RETURN_IF_ERROR(
      CheckCount("patterns", filter.tracks_size() + filter.names_size(), limits.filter_terms));
  for (const auto* patterns : {&filter.tracks(), &filter.names()}) {
    for (const std::string& pattern : *patterns)
      RETURN_IF_ERROR(CheckText("a pattern", pattern, limits));
  }
  return absl::OkStatus();
}

absl::Status CheckHistoryScope(const v1::HistoryScope& scope, const Limits& limits) {
  RETURN_IF_ERROR(CheckText("the test", scope.test(), limits));
  if (scope.max_runs() < 0 || scope.max_runs() > limits.history_runs)
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "a history has up to {} runs", limits.history_runs);
  RETURN_IF_ERROR(CheckCount("keys to group by", scope.group_by_size(), limits.filter_terms));
  for (const std::string& key : scope.group_by()) {
    RETURN_IF_ERROR(CheckText("a key to group by", key, limits));
    if (key != "branch" && (!key.starts_with("labels.") || key == "labels."))
      return Fail(v1::ERROR_REASON_BAD_REQUEST, "group by branch or labels.KEY, not '{}'", key);
  }
  return absl::OkStatus();
}

absl::Status CheckKeepDays(int32_t days) {
  constexpr int32_t kMostDays = 100'000;
  if (days >= 0 && days <= kMostDays) return absl::OkStatus();
  return Fail(v1::ERROR_REASON_BAD_REQUEST, "runs are kept for 1 to {} days", kMostDays);
}

absl::Status CheckPolicy(const v1::Policy& policy, const Limits& limits) {
  RETURN_IF_ERROR(CheckKeepDays(policy.keep_days()));
  RETURN_IF_ERROR(CheckCount("series labels", policy.series_labels_size(), limits.filter_terms));
  RETURN_IF_ERROR(
      CheckCount("expected tests", policy.expected_tests_size(), limits.policy_entries));
  RETURN_IF_ERROR(CheckCount("budgets", policy.budgets_size(), limits.policy_entries));
  RETURN_IF_ERROR(CheckCount("metric settings", policy.metrics_size(), limits.policy_entries));
  std::vector<std::string_view> names(policy.series_labels().begin(), policy.series_labels().end());
  names.insert(names.end(), policy.expected_tests().begin(), policy.expected_tests().end());
  if (std::ranges::count(names, "") > 0)
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "a label or an expected test needs a name");
  RETURN_IF_ERROR(CheckCount("status figures", policy.status_figures_size(), limits.filter_terms));
  names.insert(names.end(), policy.status_figures().begin(), policy.status_figures().end());
  constexpr double kMostHours = 1e6;
  if (std::isnan(policy.overdue_hours()) || policy.overdue_hours() < 0 ||
      policy.overdue_hours() > kMostHours)
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "a test is overdue after 0 to {} hours", kMostHours);
  RETURN_IF_ERROR(CheckRepositoryUrl(policy.repository_url()));
  names.insert(names.end(), {policy.base_branch(), policy.repository_url()});
  for (const v1::Budget& budget : policy.budgets()) {
    names.insert(names.end(), {budget.metric(), budget.subject(), budget.test()});
    if (budget.metric().empty() || WordOf(budget.met_if()).empty() ||
        !std::isfinite(budget.limit()))
      return Fail(v1::ERROR_REASON_BAD_REQUEST,
                  "a budget needs a metric, an operator and a finite limit");
  }
  for (const v1::MetricSetting& setting : policy.metrics()) {
    names.insert(names.end(), {setting.metric(), setting.subject()});
    if (setting.metric().empty() || !v1::Better_IsValid(setting.better()))
      return Fail(v1::ERROR_REASON_BAD_REQUEST,
                  "a metric setting needs a metric, and a known direction or none");
    if (!std::isfinite(setting.min_effect_pct()) || setting.min_effect_pct() < 0)
      return Fail(v1::ERROR_REASON_BAD_REQUEST, "a least effect is a percentage from 0 up");
  }
  return CheckTexts("a name in the policy", names, limits);
}

absl::Status CheckTexts(std::string_view what, const std::vector<std::string_view>& texts,
                        const Limits& limits) {
  for (const std::string_view text : texts) RETURN_IF_ERROR(CheckText(what, text, limits));
  return absl::OkStatus();
}

}  // namespace fabscope
