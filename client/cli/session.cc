#include "client/cli/session.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/csv.h"
#include "base/enum_words.h"
#include "base/json.h"
#include "client/cli/render.h"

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

void AddSessionOptions(CLI::App& app, SessionOptions& options) {
  const std::string group = "Options of every command";
  app.add_option("--server", options.connection.server,
                 "The server's gRPC address, after grpcs:// for TLS")
      ->type_name("HOST:PORT")
      ->envname("FABSCOPE_SERVER")
      ->capture_default_str()
      ->group(group);
  app.add_option("--ca-file", options.connection.ca_file,
                 "Trust these certificates, not the system's")
      ->type_name("")
      ->envname("FABSCOPE_CA_FILE")
      ->check(CLI::ExistingFile)
      ->group(group);
  app.add_option("--format", options.format, "How to print the answer")
      ->type_name("")
      ->check(CLI::IsMember({"table", "json", "csv", "markdown", "dot", "junit"}))
      ->group(group);
  app.add_option("--timeout", options.connection.timeout_s,
                 "Give up a call to the server after this long")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.001, 1e7).description(""))
      ->group(group);
  if (const char* token = std::getenv("FABSCOPE_TOKEN")) options.connection.token = token;
}

void Report::AddDiagnostics(const google::protobuf::RepeatedPtrField<v1::Diagnostic>& diagnostics) {
  for (const v1::Diagnostic& found : diagnostics) {
    if (found.severity() == v1::SEVERITY_INFO) continue;
    std::string place = found.file() + (found.has_line() ? fmt::format(":{}", found.line()) : "");
    if (!place.empty()) place += ": ";
    lines.push_back(
        fmt::format("{}: {}{}{}", WordOf(found.severity()), place, found.message(),
                    found.count() > 1 ? fmt::format(" ({} times)", found.count()) : ""));
  }
}

void Session::Print(const google::protobuf::Message& answer, const Report& report) const {
  if (format_ == "json") return fmt::print("{}", ToJson(answer, JsonLayout::kIndented));
  fmt::print("{}", fmt::join(format_ == "csv" ? CsvBlocks(report)
                                              : TextBlocks(report, format_ == "markdown"),
                             "\n"));
}

void Session::PrintTable(const google::protobuf::Message& answer, v1::Table table) const {
  Report report;
  report.tables.push_back(std::move(table));
  Print(answer, report);
}

std::optional<size_t> TerminalWidth() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col < 40) return std::nullopt;
  return size.ws_col;
}

void Tell(const std::string& message) {
  if (message.empty()) return;
  for (const std::string_view line : Split(message, '\n'))
    fmt::print(stderr, "{}\n", Printable(ToText(line, SIZE_MAX)));
}

}  // namespace fabscope::cli
