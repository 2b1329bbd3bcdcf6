#include "client/cli/render/render.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <vector>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "base/csv.h"
#include "base/text.h"

namespace fabscope::cli {
namespace {

// A column as people read it. Its text is printable.
struct ShownColumn {
  std::string heading;
  std::vector<std::string> cells;
  bool numeric = false;
  bool filled = false;
  // Numbers of one unit line up at their points.
  int decimals = 0;
};

int DecimalsFor(double number, const std::string& unit) {
  if (number == std::floor(number)) return 0;
  const int for_three_digits = 2 - static_cast<int>(std::floor(std::log10(std::abs(number))));
  return unit == "%" || unit == "cycles" ? 1 : std::clamp(for_three_digits, 3, 6);
}

std::string NumberText(double number, const std::string& unit, int decimals_of_unit) {
  const double size = std::abs(number);
  if (size >= 1e18 || (size > 0 && size < 1e-6 && unit.empty()))
    return fmt::format("{:.3g}", number);
  // Several times as fast as fmt at a fixed precision.
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number,
                                       std::chars_format::fixed,
                                       unit.empty() ? DecimalsFor(number, unit) : decimals_of_unit)
                             .ptr};
}

// Leaves out the columns that say nothing. It reads row by row, as the cells lie in memory.
std::vector<ShownColumn> ShownColumns(const v1::Table& table) {
  std::vector<ShownColumn> columns;
  for (const v1::Column& column : table.columns()) {
    columns.push_back(
        {Printable(column.title() + (column.unit().empty() ? "" : " (" + column.unit() + ")"))});
    columns.back().cells.reserve(table.rows_size());
  }
  for (const auto& row : table.rows()) {
    for (int i = 0; i < table.columns_size(); ++i) {
      const google::protobuf::Value& cell = row.values(i);
      ShownColumn& column = columns[i];
      column.numeric = column.numeric || cell.has_number_value();
      column.filled = column.filled || column.numeric || !cell.string_value().empty();
      column.decimals =
          std::max(column.decimals, DecimalsFor(cell.number_value(), table.columns(i).unit()));
    }
  }
  for (const auto& row : table.rows()) {
    for (int i = 0; i < table.columns_size(); ++i) {
      const google::protobuf::Value& cell = row.values(i);
      ShownColumn& column = columns[i];
      if (!column.filled) continue;
      if (cell.has_number_value()) {
        column.cells.push_back(
            NumberText(cell.number_value(), table.columns(i).unit(), column.decimals));
      } else {
        column.cells.push_back(cell.has_string_value() ? Printable(cell.string_value()) : "-");
      }
    }
  }
  std::erase_if(columns, [](const ShownColumn& column) { return !column.filled; });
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
    remarks.push_back(fmt::format("And {}.", Counted(table.omitted_rows(), "more row")));
  for (const std::string& caveat : table.caveats()) remarks.push_back("Caution: " + caveat);
  remarks.insert(remarks.end(), table.notes().begin(), table.notes().end());
  return remarks;
}

size_t WidthOf(const std::string& text) {
  if (std::ranges::all_of(text, [](char c) { return absl::ascii_isascii(c); })) return text.size();
  // fmt knows how wide each character is, but tells only by padding.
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

// The columns of a table in a terminal. Long headings are folded, and all end on the same line.
class Grid {
 public:
  explicit Grid(const v1::Table& table) : columns_(ShownColumns(table)) {
    for (const ShownColumn& column : columns_) {
      size_t width = 0;
      for (const std::string& cell : column.cells) {
        const size_t own = WidthOf(cell);
        if (own <= kWidestAlignedCell) width = std::max(width, own);
      }
      headings_.push_back(
          Wrapped(column.heading, std::max({width, column.heading.size() / 3 + 2, size_t{10}})));
      for (const std::string& line : headings_.back()) width = std::max(width, WidthOf(line));
      widths_.push_back(width);
      heading_lines_ = std::max(heading_lines_, headings_.back().size());
    }
    for (std::vector<std::string>& heading : headings_)
      heading.insert(heading.begin(), heading_lines_ - heading.size(), "");
  }

  void AppendTo(std::string& text, const std::string& indent, size_t max_width) const {
    std::string line;
    for (const std::vector<size_t>& panel : Panels(max_width)) {
      for (size_t row = 0; row < heading_lines_ + columns_.front().cells.size(); ++row) {
        line.clear();
        for (const size_t i : panel) {
          const std::string& cell =
              row < heading_lines_ ? headings_[i][row] : columns_[i].cells[row - heading_lines_];
          const size_t padding = widths_[i] - std::min(widths_[i], WidthOf(cell));
          const size_t before = columns_[i].numeric ? padding : 0;
          line.append(before, ' ').append(cell).append(padding - before + kGap, ' ');
        }
        line.erase(line.find_last_not_of(' ') + 1);
        if (!line.empty()) text.append(indent).append(line).push_back('\n');
      }
    }
  }

 private:
  static constexpr size_t kGap = 2;
  // A longer text, such as a command line, pushes only the rest of its own row aside.
  static constexpr size_t kWidestAlignedCell = 120;

  // Columns that do not fit go on below, after the one that names the rows.
  std::vector<std::vector<size_t>> Panels(size_t max_width) const {
    if (columns_.empty()) return {};
    const auto naming = std::ranges::find_if(columns_, [](const ShownColumn& column) {
      return !column.numeric && column.heading != "Device" && column.heading != "Context";
    });
    const size_t names = naming == columns_.end() ? 0 : naming - columns_.begin();
    std::vector<std::vector<size_t>> panels(1, std::vector<size_t>{0});
    size_t used = widths_.front();
    for (size_t i = 1; i < columns_.size(); ++i) {
      const size_t width = kGap + widths_[i];
      if (used + width > max_width && widths_[names] + width <= max_width / 2 + 20) {
        panels.push_back({names});
        used = widths_[names];
      }
      panels.back().push_back(i);
      used += width;
    }
    return panels;
  }

  std::vector<ShownColumn> columns_;
  std::vector<std::vector<std::string>> headings_;
  std::vector<size_t> widths_;
  size_t heading_lines_ = 0;
};

}  // namespace

std::string RenderForTerminal(const v1::Table& table, size_t max_width) {
  const std::string title = Printable(TitleOf(table));
  const std::string indent = title.empty() ? "" : "  ";
  std::string text = title.empty() ? "" : title + "\n";
  // A list without a title is for reading down, and keeps each row on one line.
  Grid(table).AppendTo(text, indent, title.empty() ? SIZE_MAX : max_width - 2);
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
      lines[row + 2].append(" ").append(MarkdownText(column.cells[row])).append(" |");
  }
  if (!table.rows().empty()) blocks.push_back(fmt::format("{}\n", fmt::join(lines, "\n")));
  for (const std::string& remark : RemarksOf(table))
    blocks.push_back(MarkdownSentence(remark) + "\n");
  return fmt::format("{}", fmt::join(blocks, "\n"));
}

std::string RenderCsv(const v1::Table& table) {
  std::vector<std::string> cells;
  for (const v1::Column& column : table.columns()) cells.push_back(CsvText(column.id()));
  return fmt::format("{}\n", fmt::join(cells, ",")) + RenderCsvRows(table);
}

std::string RenderCsvRows(const v1::Table& table) {
  std::string text;
  std::vector<std::string> cells;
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

std::string MarkdownSentence(std::string_view text) {
  std::string marked;
  size_t done = 0;
  for (size_t open = text.find('`'); open != std::string_view::npos;
       open = text.find('`', std::max(open + 1, done))) {
    const size_t close = text.find('`', open + 1);
    if (close == std::string_view::npos) break;
    // Within a word, a link could swallow the first mark and leave the code unescaped.
    if (close == open + 1 || (open > 0 && text[open - 1] != ' ')) continue;
    marked += MarkdownText(text.substr(done, open - done));
    marked += Printable(text.substr(open, close + 1 - open));
    done = close + 1;
  }
  return marked + MarkdownText(text.substr(done));
}

}  // namespace fabscope::cli
