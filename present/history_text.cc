#include "present/history_text.h"

#include <array>
#include <map>

#include <fmt/format.h>

#include "base/enum_words.h"
#include "base/text.h"
#include "present/figures.h"

namespace fabscope {
namespace {

// By v1::Operator.
constexpr std::array<std::string_view, 5> kOperatorSigns = {"?", ">", ">=", "<", "<="};

}  // namespace

std::string MetricText(const MetricName& name) {
  return name.subject ? fmt::format("{}[{}]", name.metric, *name.subject) : name.metric;
}

MetricName ParseMetricName(std::string_view text) {
  const size_t open = text.find('[');
  if (open == std::string_view::npos || !text.ends_with(']')) return {std::string(text)};
  return {std::string(text.substr(0, open)),
          std::string(text.substr(open + 1, text.size() - open - 2))};
}

std::string FigureName(const std::string& metric, const std::string& subject) {
  return subject.empty() ? metric : MetricText({metric, subject});
}

std::string BudgetText(const v1::Budget& budget) {
  MetricName name{budget.metric()};
  if (budget.has_subject()) name.subject = budget.subject();
  return fmt::format("{} {} {}", MetricText(name),
                     kOperatorSigns.at(v1::Operator_IsValid(budget.met_if()) ? budget.met_if() : 0),
                     budget.limit());
}

std::optional<v1::Budget> ParseBudget(std::string_view text) {
  // The last sign, as a subject may have some too.
  const size_t sign = text.find_last_of("<>");
  if (sign == std::string_view::npos) return std::nullopt;
  const size_t length = text.substr(sign + 1).starts_with('=') ? 2 : 1;
  const std::optional<double> limit = ParseDouble(text.substr(sign + length));
  const MetricName name = ParseMetricName(Trim(text.substr(0, sign)));
  if (!limit || name.metric.empty() || name.metric.find_first_of("<>=[") != std::string::npos)
    return std::nullopt;
  v1::Budget budget;
  budget.set_metric(name.metric);
  if (name.subject) budget.set_subject(*name.subject);
  budget.set_met_if(static_cast<v1::Operator>(
      std::ranges::find(kOperatorSigns, text.substr(sign, length)) - kOperatorSigns.begin()));
  budget.set_limit(*limit);
  return budget;
}

std::string CohortText(const v1::Cohort& cohort) {
  std::vector<std::string> details;
  if (cohort.target() != v1::TARGET_UNSPECIFIED && cohort.target() != v1::TARGET_HARDWARE)
    details.push_back(WordOf(cohort.target()));
  for (const auto& [key, value] : std::map(cohort.group().begin(), cohort.group().end())) {
    std::string_view name = key;
    ConsumePrefix(name, "labels.");
    details.push_back(fmt::format("{}={}", name, value));
  }
  return cohort.test() + (cohort.platform().empty() ? "" : " on " + cohort.platform()) +
         (details.empty() ? "" : fmt::format(" ({})", fmt::join(details, ", ")));
}

bool HasFailedFigure(const v1::TestCheck& test) {
  return std::ranges::any_of(test.results(), [](const v1::CheckResult& result) {
    return result.kind() == v1::CHECK_KIND_FIGURE && result.outcome() == v1::CHECK_OUTCOME_FAILED;
  });
}

std::string PercentText(double change_pct) {
  return std::abs(change_pct) < 1000
             ? fmt::format("{:+.1f}%", change_pct)
             : fmt::format("{}{}%", change_pct > 0 ? "+" : "", Rounded(change_pct));
}

std::string ShortCommit(const std::string& commit) {
  constexpr size_t kHashLength = 40;
  const size_t digits = std::min(commit.find_first_not_of("0123456789abcdef"), commit.size());
  return digits >= kHashLength ? commit.substr(0, 10) + commit.substr(digits) : commit;
}

}  // namespace fabscope
