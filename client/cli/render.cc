#include "client/cli/render.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include "base/csv.h"
#include "base/text.h"

namespace fabscope::cli {
namespace {

// A column as people read it.
struct ShownColumn {
  std::string heading;
  std::vector<std::string> cells;
  bool numeric = false;
};

int DecimalsFor(double number, const std::string& unit) {
  if (number == std::floor(number)) return 0;
  const int for_three_digits = 2 - static_cast<int>(std::floor(std::log10(std::abs(number))));
  return unit == "%" ? 1 : std::clamp(for_three_digits, 3, 6);
}

// Leaves out the columns that say nothing.
std::vector<ShownColumn> ShownColumns(const v1::Table& table) {
  std::vector<ShownColumn> columns;
  for (int i = 0; i < table.columns_size(); ++i) {
    const v1::Column& described = table.columns(i);
    ShownColumn column{described.title() +
                       (described.unit().empty() ? "" : " (" + described.unit() + ")")};
    // Numbers of one unit line up at their points.
    int shared_decimals = 0;
    for (const auto& row : table.rows()) {
      shared_decimals =
          std::max(shared_decimals, DecimalsFor(row.values(i).number_value(), described.unit()));
    }
    bool filled = false;
    for (const auto& row : table.rows()) {
      const google::protobuf::Value& cell = row.values(i);
      column.numeric = column.numeric || cell.has_number_value();
      filled = filled || column.numeric || !cell.string_value().empty();
      if (cell.has_number_value()) {
        const int decimals =
            described.unit().empty() ? DecimalsFor(cell.number_value(), "") : shared_decimals;
        const double size = std::abs(cell.number_value());
        column.cells.push_back(size >= 1e18 || (size > 0 && size < 1e-6 && described.unit().empty())
                                   ? fmt::format("{:.3g}", cell.number_value())
                                   : fmt::format("{:.{}f}", cell.number_value(), decimals));
      } else {
        column.cells.push_back(cell.has_string_value() ? cell.string_value() : "-");
      }
    }
    if (filled) columns.push_back(std::move(column));
  }
  return columns;
}

std::string TitleOf(const v1::Table& table) {
  if (table.title().empty() || table.rows().empty()) return table.title();
  if (table.source() == v1::SOURCE_TRACE) return table.title() + " (from the trace)";
  if (table.source() != v1::SOURCE_REPORTED) return table.title();
  const auto traced = std::ranges::find(table.columns(), v1::SOURCE_TRACE, &v1::Column::source);
  if (traced == table.columns().end()) return table.title() + " (reported)";
  return fmt::format("{} (reported; {} and after from the trace)", table.title(), traced->title());
}

std::vector<std::string> RemarksOf(const v1::Table& table) {
  std::vector<std::string> remarks;
  if (table.rows().empty() && !table.empty_reason().empty())
    remarks.push_back(table.empty_reason());
  if (table.omitted_rows() > 0)
    remarks.push_back(
        fmt::format("And {}; a filter shows them.", Counted(table.omitted_rows(), "more row")));
  for (const std::string& caveat : table.caveats()) remarks.push_back("Caution: " + caveat);
  remarks.insert(remarks.end(), table.notes().begin(), table.notes().end());
  return remarks;
}

// fmt knows how wide each character is, but tells only by padding.
size_t WidthOf(const std::string& text) {
  const size_t room = 2 * text.size();
  return room - (fmt::formatted_size("{:<{}}", text, room) - text.size());
}

std::vector<std::string> Wrapped(const std::string& text, size_t width) {
  std::vector<std::string> lines;
  for (const std::string_view word : Split(text, ' ')) {
    if (!lines.empty() && lines.back().size() + 1 + word.size() <= width) {
      lines.back().append(" ").append(word);
    } else {
      lines.emplace_back(word);
    }
  }
  return lines;
}

// Each column as lines of one width. Long headings are folded, and all end on the same line.
std::vector<std::vector<std::string>> PaddedColumns(std::vector<ShownColumn> columns) {
  std::vector<std::vector<std::string>> padded;
  size_t heading_lines = 0;
  for (ShownColumn& column : columns) {
    size_t width = std::max<size_t>(column.heading.size() / 3 + 2, 10);
    for (std::string& cell : column.cells) width = std::max(width, WidthOf(cell = Printable(cell)));
    padded.push_back(column.heading.empty() ? std::vector<std::string>()
                                            : Wrapped(Printable(column.heading), width));
    heading_lines = std::max(heading_lines, padded.back().size());
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    std::vector<std::string>& cells = padded[i];
    cells.insert(cells.begin(), heading_lines - cells.size(), "");
    cells.insert(cells.end(), columns[i].cells.begin(), columns[i].cells.end());
    size_t width = 0;
    for (const std::string& cell : cells) width = std::max(width, WidthOf(cell));
    for (std::string& cell : cells)
      cell.insert(columns[i].numeric ? 0 : cell.size(), width - WidthOf(cell), ' ');
  }
  return padded;
}

// Columns that do not fit go on below, after the one that names the rows.
std::vector<std::string> GridLines(const v1::Table& table, size_t max_width) {
  const std::vector<ShownColumn> shown = ShownColumns(table);
  const auto columns = PaddedColumns(shown);
  if (columns.empty()) return {};
  const auto naming = std::ranges::find_if(shown, [](const ShownColumn& column) {
    return !column.numeric && column.heading != "Device" && column.heading != "Context";
  });
  const std::vector<std::string>& names =
      columns[naming == shown.end() ? 0 : naming - shown.begin()];
  std::vector<std::vector<std::string>> panels = {columns.front()};
  for (size_t i = 1; i < columns.size(); ++i) {
    const size_t width = 2 + WidthOf(columns[i].front());
    if (WidthOf(panels.back().front()) + width > max_width &&
        WidthOf(names.front()) + width <= max_width / 2 + 20) {
      panels.push_back(names);
    }
    for (size_t row = 0; row < names.size(); ++row) panels.back()[row] += "  " + columns[i][row];
  }
  std::vector<std::string> lines;
  for (std::vector<std::string>& panel : panels) {
    for (std::string& line : panel) {
      if (!line.erase(line.find_last_not_of(' ') + 1).empty()) lines.push_back(std::move(line));
    }
  }
  return lines;
}

}  // namespace

std::string RenderForTerminal(const v1::Table& table, size_t max_width) {
  const std::string title = Printable(TitleOf(table));
  const std::string indent = title.empty() ? "" : "  ";
  std::string text = title.empty() ? "" : title + "\n";
  // A list without a title is for reading down, and keeps each row on one line.
  for (const std::string& line : GridLines(table, title.empty() ? SIZE_MAX : max_width - 2))
    text += indent + line + "\n";
  for (const std::string& remark : RemarksOf(table)) {
    for (const std::string& line : Wrapped(Printable(remark), std::min<size_t>(max_width, 100) - 2))
      text += indent + line + "\n";
  }
  return text;
}

std::string RenderMarkdown(const v1::Table& table) {
  std::vector<std::string> blocks;
  if (!table.title().empty()) blocks.push_back("### " + MarkdownText(TitleOf(table)) + "\n");
  std::vector<std::string> lines(table.rows_size() + 2, "|");
  for (const ShownColumn& column : ShownColumns(table)) {
    lines[0] += " " + MarkdownText(column.heading) + " |";
    lines[1] += column.numeric ? " ---: |" : " --- |";
    for (size_t row = 0; row < column.cells.size(); ++row)
      lines[row + 2] += " " + MarkdownText(column.cells[row]) + " |";
  }
  if (!table.rows().empty()) blocks.push_back(fmt::format("{}\n", fmt::join(lines, "\n")));
  for (const std::string& remark : RemarksOf(table)) blocks.push_back(MarkdownText(remark) + "\n");
  return fmt::format("{}", fmt::join(blocks, "\n"));
}

std::string RenderCsv(const v1::Table& table) {
  std::vector<std::string> cells;
  for (const v1::Column& column : table.columns()) cells.push_back(CsvText(column.id()));
  std::string text = fmt::format("{}\n", fmt::join(cells, ","));
  for (const auto& row : table.rows()) {
    cells.clear();
    for (const google::protobuf::Value& cell : row.values()) {
      cells.push_back(cell.has_number_value() ? fmt::to_string(cell.number_value())
                                              : CsvText(cell.string_value()));
    }
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

std::string MarkdownText(std::string_view text) {
  std::string escaped;
  for (const char c : Printable(text)) {
    if (Contains("\\`*_[]<>|#&~$@!", {&c, 1})) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace fabscope::cli
