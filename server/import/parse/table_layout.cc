#include "server/import/parse/table_layout.h"

#include <algorithm>

#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include "base/status.h"
#include "base/text.h"
#include "server/import/parse/row.h"

namespace fabscope {
namespace {

void AppendCell(std::string_view cell, const TableLayout& layout, std::string& out) {
  static const RE2 kNumber(R"(\s*-?\d+,\d+([eE][-+]?\d+)?x?\s*)");
  if (cell.find(',') == std::string_view::npos) {
    out += cell;
  } else if (layout.has_decimal_commas && RE2::FullMatch({cell.data(), cell.size()}, kNumber)) {
    out += absl::StrReplaceAll(AbslView(cell), {{",", "."}});
  } else {
    out += fmt::format("\"{}\"", absl::StrReplaceAll(AbslView(cell), {{"\"", "\"\""}}));
  }
}

void AppendWithCommas(std::string_view line, const TableLayout& layout, Row& row,
                      std::string& out) {
  const char separator = layout.separator;
  if (separator == ',') {
    out += line;
    return;
  }
  row.Parse(line, separator);
  for (size_t i = 0; i < row.size(); ++i) {
    if (i > 0) out += ',';
    AppendCell(row.Untrimmed(i), layout, out);
  }
  // Readers tell a whole last row by this.
  if (line.ends_with(separator)) out += ',';
}

class WrittenTableStream : public ByteStream {
 public:
  WrittenTableStream(LineReader lines, const TableLayout& layout)
      : lines_(std::move(lines)), layout_(layout) {}

  absl::StatusOr<std::string_view> Next() override {
    constexpr size_t kStretchBytes = 256 << 10;
    text_.clear();
    for (std::string_view line; text_.size() < kStretchBytes && lines_.Next(line);) {
      if (lines_.place().line > layout_.lines_above) AppendWithCommas(line, layout_, row_, text_);
      if (!lines_.unterminated()) text_ += '\n';
    }
    RETURN_IF_ERROR(lines_.status());
    return std::string_view(text_);
  }

 private:
  LineReader lines_;
  TableLayout layout_;
  Row row_;
  std::string text_;
};

char SeparatorOf(std::string_view start) {
  constexpr size_t kSampledLines = 60;
  const std::vector<std::string_view> lines = FilledLines(start, kSampledLines);
  if (std::string_view named = start;
      ConsumePrefix(named, "sep=") && named.find_first_of(",;\t|") == 0)
    return named.front();
  for (const char separator : {';', '\t'}) {
    const auto has_it = [separator](std::string_view line) {
      return line.find(separator) != std::string_view::npos;
    };
    const auto has_only_commas = [&has_it](std::string_view line) {
      return !has_it(line) && Contains(line, ",");
    };
    if (std::ranges::count_if(lines, has_it) > std::ranges::count_if(lines, has_only_commas))
      return separator;
  }
  return ',';
}

}  // namespace

TableLayout LayoutOf(std::string_view start) {
  // No mark of thousands stands before other than three digits, or after a lone 0.
  static const RE2 kSureDecimal(R"([\t|]-?(0,\d+|\d{4,},\d+|\d+,(\d\d?|\d{4,}))[\t|\r\n])",
                                RE2::Latin1);
  const char separator = SeparatorOf(start);
  // Spreadsheets use semicolons because the comma is their decimal mark.
  const bool has_decimal_commas =
      separator == ';' ||
      (separator != ',' && RE2::PartialMatch({start.data(), start.size()}, kSureDecimal));
  return {.separator = separator, .has_decimal_commas = has_decimal_commas};
}

std::string WithCommas(std::string_view text, const TableLayout& layout) {
  std::string converted;
  Row row;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    AppendWithCommas(text.substr(0, end), layout, row, converted);
    converted += text.substr(end, 1);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return converted;
}

std::unique_ptr<ByteStream> AsWritten(LineReader lines, const TableLayout& layout) {
  return std::make_unique<WrittenTableStream>(std::move(lines), layout);
}

}  // namespace fabscope
