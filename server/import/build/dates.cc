#include "server/import/build/dates.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <string>

#include <re2/re2.h>

namespace fabscope::build {
namespace {

// Knows how the names start in English, German, Dutch, the Scandinavian languages, French, Spanish,
// Portuguese, Italian and Russian.
std::optional<int> MonthOfName(const std::string& name) {
  static const std::array<RE2, 12> kStarts = {"(?i)jan|jän|ene|gen|янв",
                                              "(?i)feb|fév|fev|фев",
                                              "(?i)mar|mär|mrt|мар",
                                              "(?i)apr|avr|abr|апр",
                                              "(?i)ma[ygij]|mei$|ма[йя]",
                                              "(?i)jun|juin|giu|июн",
                                              "(?i)jul|juil|lug|июл",
                                              "(?i)aug|aoû|ago|авг",
                                              "(?i)sep|set|сен",
                                              "(?i)o[ckut]t|окт",
                                              "(?i)nov|ноя",
                                              "(?i)de[csz]|déc|dic|дек"};
  const auto* const month = std::ranges::find_if(kStarts, [&name](const RE2& start) {
    return start.Match(name, 0, name.size(), RE2::ANCHOR_START, nullptr, 0);
  });
  if (month == kStarts.end()) return std::nullopt;
  return static_cast<int>(month - kStarts.begin()) + 1;
}

// `text` has no time of day.
bool ReadDay(const std::string& text, std::tm& time) {
  static const RE2 kYearFirst(R"(^\D*(\d{4})\D+(\d\d?)\D+(\d\d?)(?:\D|$))");
  static const RE2 kDayFirst(R"(\b(\d\d?)\.? +(?:de )?(\pL+))");
  static const RE2 kMonthFirst(R"((\pL+)\.? +(\d\d?)\b)");
  static const RE2 kYear(R"(\s(20\d\d)\b)");
  int year = 0;
  int month = 0;
  if (!RE2::PartialMatch(text, kYearFirst, &year, &month, &time.tm_mday)) {
    // A weekday before the day may look like a month, as `mar` does. So a name after it wins.
    std::string name;
    const bool has_name = RE2::PartialMatch(text, kDayFirst, &time.tm_mday, &name) ||
                          RE2::PartialMatch(text, kMonthFirst, &name, &time.tm_mday);
    if (!has_name || !RE2::PartialMatch(text, kYear, &year)) return false;
    month = MonthOfName(name).value_or(0);
  }
  time.tm_year = year - 1900;
  time.tm_mon = month - 1;
  return month >= 1 && month <= 12;
}

// False if the hour may be of a 12-hour clock whose mark is not known.
bool ReadHalfOfDay(const std::string& text, std::tm& time) {
  constexpr int kNoon = 12;
  static const RE2 kMorning(R"((?i)\ba\.? ?m\b|오전|午前|上午)");
  static const RE2 kAfternoon(R"((?i)\bp\.? ?m\b|오후|午後|下午)");
  // A weekday, a month and a zone make three.
  static const RE2 kFourWords(R"((?:[^\PL\p{Han}]+[\PL\p{Han}]+){3}[^\PL\p{Han}])");
  if (time.tm_hour > kNoon) return true;
  const bool is_afternoon = RE2::PartialMatch(text, kAfternoon);
  if (!is_afternoon && !RE2::PartialMatch(text, kMorning))
    return !RE2::PartialMatch(text, kFourWords);
  time.tm_hour = time.tm_hour % kNoon + (is_afternoon ? kNoon : 0);
  return true;
}

}  // namespace

std::optional<int64_t> ParseReportDate(std::string_view text) {
  std::tm time{};
  if (strptime(std::string(text).c_str(), "%a %b %d %H:%M:%S %Y", &time) == nullptr)
    return std::nullopt;
  return timegm(&time);
}

std::optional<int64_t> ParseLocalDate(std::string_view text) {
  static const RE2 kTimeOfDay(R"((\d\d?):(\d\d):(\d\d))");
  std::string rest(text);
  std::tm time{};
  if (!RE2::PartialMatch(rest, kTimeOfDay, &time.tm_hour, &time.tm_min, &time.tm_sec))
    return std::nullopt;
  RE2::Replace(&rest, kTimeOfDay, "|");
  if (!ReadDay(rest, time) || !ReadHalfOfDay(rest, time)) return std::nullopt;
  return timegm(&time);
}

}  // namespace fabscope::build
