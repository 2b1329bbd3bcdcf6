// The guidance of v++, as JSON or as a page.
#include <algorithm>

#include <absl/strings/str_replace.h>

#include "base/status.h"
#include "base/text.h"
#include "server/import/build/formats.h"
#include "server/import/build/lowered_clocks.h"
#include "server/import/build/report_text.h"

namespace fabscope::build {
namespace {

constexpr int kMaxAdvice = 2000;

void AddAdvice(std::string_view severity, std::string_view rule, std::string text,
               BuildFacts& build) {
  static const Pattern kSpaces(R"(\s+)");
  RE2::GlobalReplace(&text, kSpaces, " ");
  NoteLoweredClock(text, build);
  ConsumePrefix(severity, "SEV_");
  stored::v1::VendorAdvice advice;
  advice.set_severity(ToText(absl::StrReplaceAll(Lower(severity), {{"_", " "}})));
  advice.set_rule(ToText(rule));
  advice.set_text(ToText(Trim(text)));
  // A build may have both forms.
  const auto is_same = [&](const stored::v1::VendorAdvice& known) {
    return known.text() == advice.text();
  };
  if (build.advice_size() < kMaxAdvice && std::ranges::none_of(build.advice(), is_same))
    *build.add_advice() = std::move(advice);
}

// `!%1!` stands for an argument.
std::string TextOfDetails(const Json& details) {
  constexpr size_t kMaxArguments = 32;
  constexpr size_t kMaxBytes = 4096;
  std::vector<std::pair<std::string, std::string>> arguments;
  for (const Json& argument : details["args"]["arg"].Items()) {
    if (arguments.size() == kMaxArguments) break;
    std::string value = argument["string_val"].Word();
    // The text has the start of a source file's path, and the reference the rest.
    std::string_view line = argument["ref"]["url"]["fragment"].Text();
    if (ConsumePrefix(line, "line="))
      value = fmt::format("{}:{}", argument["ref"]["url"]["path"].Text(), line);
    for (const Json& other : {argument["ref"]["name"], argument["uri"]["link_text"],
                              argument["int_val"], argument["double_val"]}) {
      if (value.empty()) value = other.Word();
    }
    arguments.emplace_back(fmt::format("!%{}!", arguments.size()), value.substr(0, kMaxBytes));
  }
  return absl::StrReplaceAll(AbslView(details["text"].Text().substr(0, kMaxBytes)), arguments);
}

std::string TextOfCell(std::string html) {
  static const Pattern kTag(R"(<[^>]*>)");
  RE2::GlobalReplace(&html, kTag, "");
  return absl::StrReplaceAll(
      html, {{"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&apos;", "'"}, {"&amp;", "&"}});
}

// The page is not well formed, so no XML parser takes it.
absl::Status ReadGuidancePage(std::string_view page, BuildFacts& build) {
  static const Pattern kTable(R"((?s)VIOLATION DETAILS</h1>(.*?)</table>)");
  static const Pattern kRow(R"((?s)<tr>(.*?)</tr>)");
  static const Pattern kCell(R"((?s)<td[^>]*>(.*?)</td>)");
  const std::string table(Find(page, kTable));
  if (table.empty() && !Contains(page, "</html>")) return LacksPart("table of violations");
  re2::StringPiece rows(table);
  for (re2::StringPiece row; RE2::FindAndConsume(&rows, kRow, &row);) {
    // Id, name, severity, impact, full name, categories and details.
    std::vector<std::string> cells;
    for (std::string cell; RE2::FindAndConsume(&row, kCell, &cell);)
      cells.push_back(TextOfCell(cell));
    if (cells.size() >= 7) AddAdvice(cells[2], cells[1], cells[6], build);
  }
  return absl::OkStatus();
}

absl::Status ReadGuidance(Import& import, std::span<const size_t> files) {
  ASSIGN_OR_RETURN(const std::string text, import.ReadWhole(files.front()));
  if (Trim(text).starts_with('<')) return ReadGuidancePage(text, *import.profile().mutable_build());
  simdjson::dom::parser parser;
  ASSIGN_OR_RETURN(const Json root, Json::Parse(parser, text));
  BuildFacts& build = *import.profile().mutable_build();
  for (const auto& [id, violation] : root["violations"]["hashmap"].Members()) {
    AddAdvice(violation["severity"].Text(), violation["rule_key"].Text(),
              TextOfDetails(violation["details"]), build);
  }
  return absl::OkStatus();
}

}  // namespace

const Format kGuidance{
    .id = "build_guidance",
    .title = "guidance of v++",
    .recognise = [](const FileHead& head) { return RecogniseBySignature(kGuidance.id, head); },
    .read = ReadGuidance};

}  // namespace fabscope::build
