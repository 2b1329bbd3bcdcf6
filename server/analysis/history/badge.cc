#include "server/analysis/history/badge.h"

#include <algorithm>

#include <fmt/format.h>

namespace fabscope::history {
namespace {

// The word, and its colour.
std::pair<std::string_view, std::string_view> WordOfBadge(const v1::ProjectStatus& status) {
  constexpr std::string_view kAmber = "#9a6700";
  if (status.outcome() == v1::CHECK_OUTCOME_FAILED) return {"failing", "#cf222e"};
  if (status.outcome() == v1::CHECK_OUTCOME_NO_VERDICT) return {"no verdict", kAmber};
  if (std::ranges::any_of(status.tests(), &v1::TestStatus::overdue)) return {"overdue", kAmber};
  if (std::ranges::any_of(status.tests(), &v1::TestStatus::open_regression_count))
    return {"regressed", kAmber};
  if (status.outcome() == v1::CHECK_OUTCOME_PASSED) return {"passing", "#1a7f37"};
  return {"not judged", "#6e7781"};
}

}  // namespace

std::string DrawBadge(const v1::ProjectStatus& status) {
  constexpr size_t kLabelWidth = 64;
  const auto [word, colour] = WordOfBadge(status);
  const size_t word_width = 7 * word.size() + 12;
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="20" role="img" aria-label="fabscope: {1}">
<rect width="{0}" height="20" fill="#444d56"/><rect x="{2}" width="{3}" height="20" fill="{4}"/>
<g fill="#fff" font-family="Verdana,sans-serif" font-size="11" text-anchor="middle">
<text x="{5}" y="14">fabscope</text><text x="{6}" y="14">{1}</text></g></svg>
)",
      kLabelWidth + word_width, word, kLabelWidth, word_width, colour, kLabelWidth / 2,
      kLabelWidth + word_width / 2);
}

}  // namespace fabscope::history
