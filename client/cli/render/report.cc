#include "client/cli/render/report.h"

#include <utility>

#include <fmt/format.h>

#include "base/csv.h"
#include "base/enum_words.h"
#include "client/cli/render/render.h"
#include "client/cli/render/value_text.h"
#include "client/cli/terminal.h"

namespace fabscope::cli {
namespace {

// Each of several tables gets a first row with its id and source.
std::vector<std::string> CsvBlocks(const Report& report) {
  for (const std::string& line : report.lines) Tell(Printable(line));
  std::vector<std::string> blocks;
  for (const v1::Table& table : report.tables) {
    for (const std::string& caveat : table.caveats()) Tell(Printable(table.id() + ": " + caveat));
    if (table.omitted_rows() > 0)
      Tell(fmt::format("{}: {} left out", table.id(), Counted(table.omitted_rows(), "row")));
    if (report.tables.size() == 1 && table.rows().empty()) Tell(Printable(table.empty_reason()));
    if (table.columns().empty()) continue;
    const std::string heading =
        fmt::format("table,{},{}\n", CsvText(table.id()), WordOf(table.source()));
    blocks.push_back((report.tables.size() > 1 ? heading : "") + RenderCsv(table));
  }
  return blocks;
}

std::vector<std::string> TextBlocks(const Report& report, bool markdown) {
  std::vector<std::string> blocks;
  for (const std::string& line : report.lines) {
    if (markdown ? !line.empty() : blocks.empty()) blocks.emplace_back();
    if (!markdown || !line.empty())
      blocks.back() += (markdown ? MarkdownSentence(line) : Printable(line)) + "\n";
  }
  if (!report.picture.empty()) blocks.emplace_back();
  // Indented, a block of code cannot be ended by anything in it.
  for (const std::string& line : report.picture)
    blocks.back() += (markdown ? "    " : "") + line + "\n";
  for (const v1::Table& table : report.tables) {
    blocks.push_back(markdown ? RenderMarkdown(table)
                              : RenderForTerminal(table, TerminalWidth().value_or(SIZE_MAX)));
  }
  return blocks;
}

}  // namespace

Report Report::Of(v1::Table table) {
  Report report;
  report.tables.push_back(std::move(table));
  return report;
}

void Report::NoteUnderCutTables(const std::string& note) {
  for (v1::Table& table : tables) {
    if (table.omitted_rows() > 0) table.add_notes(note);
  }
}

void Report::AddDiagnostics(const google::protobuf::RepeatedPtrField<v1::Diagnostic>& diagnostics) {
  for (const v1::Diagnostic& found : diagnostics) {
    if (found.severity() == v1::SEVERITY_INFO) continue;
    std::string place = PlaceText(found);
    if (!place.empty()) place += ": ";
    lines.push_back(
        fmt::format("{}: {}{}{}", WordOf(found.severity()), place, found.message(),
                    found.count() > 1 ? fmt::format(" ({} times)", found.count()) : ""));
  }
}

void PrintReport(const Report& report, const std::string& format) {
  const char* separator = "";
  for (const std::string& block :
       format == "csv" ? CsvBlocks(report) : TextBlocks(report, format == "markdown"))
    fmt::print("{}{}", std::exchange(separator, "\n"), block);
}

}  // namespace fabscope::cli
