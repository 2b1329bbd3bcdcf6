#include "client/cli/render/check_report.h"

#include <sstream>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <pugixml.hpp>

#include "base/enum_words.h"
#include "base/text.h"
#include "client/cli/render/change_report.h"
#include "client/cli/render/value_text.h"
#include "present/figures.h"
#include "present/history_text.h"

namespace fabscope::cli {
namespace {

std::string ResultName(const v1::CheckResult& result) {
  return result.name() + (result.per_call() ? " per call" : "");
}

std::vector<Cell> FiguresOf(const v1::CheckResult& result) {
  const auto cell = [](bool known, double value) { return known ? Cell(value) : Cell(); };
  return {cell(result.has_baseline(), result.baseline()), cell(result.has_value(), result.value()),
          cell(result.has_change_pct(), result.change_pct()),
          cell(result.has_limit(), result.limit())};
}

int64_t CountOf(const v1::TestCheck& test, v1::CheckOutcome outcome) {
  return std::ranges::count(test.results(), outcome, &v1::CheckResult::outcome);
}

// Of the results about a whole run, only those on its build name a metric.
bool IsFailedBuild(const v1::CheckResult& result) {
  return result.outcome() == v1::CHECK_OUTCOME_FAILED && result.kind() == v1::CHECK_KIND_RUN &&
         !result.metric().empty();
}

bool IsNews(const v1::CheckResult& result) {
  const bool is_quiet =
      result.outcome() == v1::CHECK_OUTCOME_PASSED || result.outcome() == v1::CHECK_OUTCOME_SKIPPED;
  return !is_quiet || result.has_slow_repeat() || result.drifting() ||
         result.work().calls() != result.work().baseline_calls();
}

std::string TitleOf(const v1::TestCheck& test) {
  const bool is_first = test.outcome() == v1::CHECK_OUTCOME_SKIPPED;
  return fmt::format("{}: {}", CohortText(test.cohort()),
                     is_first ? "not judged" : PhraseOf(test.outcome()));
}

v1::Table TestTable(const v1::TestCheck& test, bool all) {
  // A comment on a pull request has a limit on its size.
  constexpr int kShownRows = 20;
  v1::Table table = MakeTable("check", TitleOf(test), v1::SOURCE_UNSPECIFIED,
                              {{"outcome", "Outcome"},
                               {"name", "What"},
                               {"baseline", "Baseline"},
                               {"value", "Now"},
                               {"change_pct", "Change", "%"},
                               {"limit", "Limit"},
                               {"detail", "Detail"}});
  std::map<v1::CheckOutcome, int64_t> unshown;
  for (const v1::CheckResult& result : test.results()) {
    const bool is_news = IsNews(result);
    if (result.kind() == v1::CHECK_KIND_RUN && !is_news) continue;
    if (!all && (!is_news || table.rows_size() == kShownRows)) {
      ++unshown[result.outcome()];
      continue;
    }
    std::vector<Cell> cells = FiguresOf(result);
    cells.insert(cells.begin(), {PhraseOf(result.outcome()), ResultName(result)});
    cells.emplace_back(result.detail());
    AddRow(table, cells);
  }
  std::vector<std::string> counts;
  counts.reserve(unshown.size());
  for (const auto& [outcome, count] : unshown)
    counts.push_back(fmt::format("{} {}", count, WordOf(outcome)));
  if (!counts.empty())
    AddNote(table, fmt::format("{}{}; --all lists them.",
                               table.rows().empty() ? "" : "Others: ", fmt::join(counts, ", ")));
  if (!test.baseline_text().empty()) AddNote(table, test.baseline_text());
  for (const std::string& note : test.notes()) AddNote(table, note);
  if (HasFailedFigure(test)) {
    if (!test.range().url().empty()) AddNote(table, "Commits: " + test.range().url());
    if (const std::string next = NextCommitText(test.range()); !next.empty()) AddNote(table, next);
    const std::string run = ShortRunName(test.runs(0));
    AddNote(table, fmt::format("Why: fabscope diff {} {}", ShortRunName(test.baseline_run()), run));
    AddNote(table, "If it is intended: fabscope accept " + run);
  } else if (std::ranges::any_of(test.results(), IsFailedBuild)) {
    const std::string run = ShortRunName(test.runs(0));
    AddNote(table, "Why: fabscope builds " + run);
    AddNote(table, "If it is intended: fabscope accept " + run);
  }
  return table;
}

std::string FiguresText(const v1::CheckResult& result) {
  std::vector<std::string> parts;
  if (result.has_value())
    parts.push_back(Rounded(result.value()) + (result.per_call() ? " per call" : ""));
  if (result.has_change_pct())
    parts.push_back(
        fmt::format("{} from {}", PercentText(result.change_pct()), Rounded(result.baseline())));
  if (result.has_limit()) parts.push_back("limit " + Rounded(result.limit()));
  if (!result.detail().empty()) parts.push_back(result.detail());
  return fmt::format("{}", fmt::join(parts, ", "));
}

// XML has no way to write control characters, or these two.
std::string XmlText(std::string_view text) {
  return absl::StrReplaceAll(Printable(text), {{"\uFFFE", "\\ufffe"}, {"\uFFFF", "\\uffff"}});
}

}  // namespace

Report CheckReport(const v1::Check& check, bool all) {
  Report report{{check.text(), check.link()}};
  for (const v1::TestCheck& test : check.tests()) report.tables.push_back(TestTable(test, all));
  return report;
}

v1::Table CheckTable(const v1::Check& check) {
  v1::Table table = MakeTable("check", "", v1::SOURCE_UNSPECIFIED, {});
  for (const char* id :
       {"test", "outcome", "name", "baseline", "value", "change_pct", "limit", "detail"})
    AddColumn(table, {id, id});
  for (const v1::TestCheck& test : check.tests()) {
    for (const v1::CheckResult& result : test.results()) {
      std::vector<Cell> cells = FiguresOf(result);
      cells.insert(cells.begin(),
                   {CohortText(test.cohort()), WordOf(result.outcome()), ResultName(result)});
      cells.emplace_back(result.detail());
      AddRow(table, cells);
    }
  }
  return table;
}

std::string JunitXml(const v1::Check& check) {
  pugi::xml_document document;
  pugi::xml_node suites = document.append_child("testsuites");
  suites.append_attribute("name") = "fabscope check";
  for (const v1::TestCheck& test : check.tests()) {
    const std::string name = XmlText(CohortText(test.cohort()));
    pugi::xml_node suite = suites.append_child("testsuite");
    suite.append_attribute("name") = name.c_str();
    suite.append_attribute("tests") = test.results_size();
    suite.append_attribute("failures") = CountOf(test, v1::CHECK_OUTCOME_FAILED);
    suite.append_attribute("errors") = CountOf(test, v1::CHECK_OUTCOME_NO_VERDICT);
    suite.append_attribute("skipped") =
        CountOf(test, v1::CHECK_OUTCOME_SKIPPED) + CountOf(test, v1::CHECK_OUTCOME_MISSING);
    for (const v1::CheckResult& result : test.results()) {
      pugi::xml_node entry = suite.append_child("testcase");
      entry.append_attribute("classname") = name.c_str();
      entry.append_attribute("name") = XmlText(result.name()).c_str();
      const std::string sentence = XmlText(FiguresText(result));
      const bool fails = result.outcome() == v1::CHECK_OUTCOME_FAILED;
      if (fails || result.outcome() == v1::CHECK_OUTCOME_NO_VERDICT) {
        pugi::xml_node fault = entry.append_child(fails ? "failure" : "error");
        fault.append_attribute("message") = sentence.c_str();
        std::string text = sentence + "\n" + XmlText(test.baseline_text());
        for (const std::string& note : test.notes()) text += "\n" + XmlText(note);
        fault.text() = (text + "\n" + XmlText(test.link())).c_str();
      } else if (result.outcome() == v1::CHECK_OUTCOME_SKIPPED ||
                 result.outcome() == v1::CHECK_OUTCOME_MISSING) {
        entry.append_child("skipped").append_attribute("message") = sentence.c_str();
      } else if (!sentence.empty()) {
        entry.append_child("system-out").text() = sentence.c_str();
      }
    }
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace fabscope::cli
