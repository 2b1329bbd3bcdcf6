#include "server/service/run_filter.h"

#include <absl/time/time.h>
#include <re2/re2.h>

#include "base/enum_words.h"
#include "base/status.h"
#include "base/text.h"

namespace fabscope {
namespace {

std::string Unquoted(std::string word) {
  static const RE2 kEscape(R"(\\(.))");
  if (!word.starts_with('"') && !word.starts_with('\'')) return word;
  word = word.substr(1, word.size() - 2);
  RE2::GlobalReplace(&word, kEscape, R"(\1)");
  return word;
}

absl::Status BadTerm(const RunCondition& term, std::string_view problem) {
  return Fail(v1::ERROR_REASON_BAD_REQUEST, "in the filter, `{} {} {}`: {}", Excerpt(term.field),
              term.comparison, Excerpt(term.value), problem);
}

// Checks that the parts of a term suit each other, and puts its value in the store's form.
absl::Status Normalise(RunCondition& term) {
  const bool equality = term.comparison == "=" || term.comparison == "!=";
  if (term.field == "order" || term.field == "create_time") {
    if (term.comparison == ":") return BadTerm(term, "`:` is for text");
    std::optional<int64_t> number = ParseInt(term.value);
    if (term.field == "create_time") {
      absl::Time time;
      const bool parsed = absl::ParseTime(absl::RFC3339_full, term.value, &time, nullptr) ||
                          absl::ParseTime("%Y-%m-%d", term.value, &time, nullptr);
      if (!parsed) return BadTerm(term, "write a time as 2026-01-31 or 2026-01-31T18:00:00Z");
      number = absl::ToUnixMicros(time);
    }
    if (!number) return BadTerm(term, "an order is a whole number");
    term.value = std::to_string(*number);
    return absl::OkStatus();
  }
  if (term.field == "status" || term.field == "target") {
    const bool is_status = term.field == "status";
    const std::string word = is_status ? WordOf(EnumOfWord<v1::RunStatus>(term.value))
                                       : WordOf(EnumOfWord<v1::Target>(term.value));
    if (!equality) return BadTerm(term, "use = or !=");
    if (word.empty()) {
      return BadTerm(term, is_status ? "a status is ok, failed, aborted or hung"
                                     : "a target is hardware, hardware_emulation, "
                                       "software_emulation, aie_simulation or x86_simulation");
    }
    term.value = word;
    return absl::OkStatus();
  }
  if (term.field == "pinned" || term.field == "excluded") {
    const bool is_switch = term.value == "true" || term.value == "false";
    return equality && is_switch ? absl::OkStatus() : BadTerm(term, "write = true or = false");
  }
  if (term.field != "test" && term.field != "commit" && term.field != "branch" &&
      term.field != "platform" && (term.field != "labels" || term.label.empty())) {
    return BadTerm(
        term,
        "the fields are test, commit, branch, platform, status, target, pinned, excluded, order, "
        "create_time and labels.KEY");
  }
  static const RE2 kShortHash("([0-9a-fA-F]{4,39})(-dirty)?");
  std::string digits;
  std::string ending;
  if (term.field == "commit" && equality &&
      RE2::FullMatch(term.value, kShortHash, &digits, &ending)) {
    term.comparison = term.comparison == "=" ? "~" : "!~";
    term.value = fmt::format("^({}|{}([0-9a-f]{{{}}}|[0-9a-f]{{{}}})?){}$", digits, Lower(digits),
                             40 - digits.size(), 64 - digits.size(), ending);
    return absl::OkStatus();
  }
  return equality || term.comparison == ":" ? absl::OkStatus()
                                            : BadTerm(term, "text takes =, != or :");
}

}  // namespace

absl::StatusOr<std::vector<RunCondition>> ParseRunFilter(std::string_view filter,
                                                         const Limits& limits) {
  static const std::string kQuoted = R"("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')";
  static const RE2 kTerm(fmt::format(
      R"(\s*(\w+)(?:\.({0}|[^\s=!<>:"']+))?\s*(!=|<=|>=|[=<>:])\s*({0}|[^\s"'=<>][^\s"']*))",
      kQuoted));
  static const RE2 kAnd(R"((?i)\s+AND\s)");
  if (!IsText(filter)) return Fail(v1::ERROR_REASON_BAD_REQUEST, "the filter is not text");
  filter = Trim(filter);
  re2::StringPiece rest(filter.data(), filter.size());
  std::vector<RunCondition> terms;
  while (!rest.empty()) {
    if (std::ssize(terms) == limits.filter_terms) {
      return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED, "a filter has at most {} comparisons",
                  limits.filter_terms);
    }
    RunCondition term;
    if ((!terms.empty() && !RE2::Consume(&rest, kAnd)) ||
        !RE2::Consume(&rest, kTerm, &term.field, &term.label, &term.comparison, &term.value)) {
      return Fail(v1::ERROR_REASON_BAD_REQUEST,
                  "cannot read the filter from '{}'; write comparisons joined by AND, such as "
                  "`test = \"fft\" AND order >= 100`",
                  Excerpt(Trim({rest.data(), rest.size()})));
    }
    if (term.field != "labels" && !term.label.empty()) term.field += "." + term.label;
    term.label = Unquoted(term.label);
    term.value = Unquoted(term.value);
    RETURN_IF_ERROR(Normalise(term));
    terms.push_back(std::move(term));
  }
  return terms;
}

}  // namespace fabscope
