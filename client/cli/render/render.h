// Tables as text. Whatever a cell holds stays text in a terminal, a spreadsheet and Markdown.
#pragma once

#include <string>
#include <string_view>

#include "fabscope/v1/table.pb.h"

namespace fabscope::cli {

// With its title, if it has one, and its caveats and notes. Numbers are rounded.
std::string RenderForTerminal(const v1::Table& table, size_t max_width);
std::string RenderMarkdown(const v1::Table& table);

// A row of column ids, then the rows, with numbers in full.
std::string RenderCsv(const v1::Table& table);
std::string RenderCsvRows(const v1::Table& table);

std::string MarkdownText(std::string_view text);
// The same, but words between backticks stay marked as code. Not for a cell.
std::string MarkdownSentence(std::string_view text);

}  // namespace fabscope::cli
