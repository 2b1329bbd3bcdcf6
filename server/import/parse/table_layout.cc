#include "server/import/parse/table_layout.h"

#include <algorithm>

#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include "base/status.h"
#include "base/text.h"
#include "server/import/parse/row.h"

namespace fabscope {
namespace {

bool HasDecimalComma(std::string_view cell, char separator) {
  static const RE2 kNumber(R"(\s*-?\d+,\d+([eE][-+]?\d+)?x?\s*)");
  static const RE2 kThousands(R"(\s*-?[1-9]\d{0,2},\d{3}\s*)");
  const re2::StringPiece text(cell.data(), cell.size());
  // Spreadsheets use semicolons because the comma is their decimal mark. Between tabs "1,024" can
  // be either, so it stays, and its reader names it as no number.
  return RE2::FullMatch(text, kNumber) && (separator == ';' || !RE2::FullMatch(text, kThousands));
}

void AppendCell(std::string_view cell, char separator, std::string& out) {
  if (cell.find(',') == std::string_view::npos) {
    out += cell;
  } else if (HasDecimalComma(cell, separator)) {
    out += absl::StrReplaceAll(AbslView(cell), {{",", "."}});
  } else {
    out += fmt::format("\"{}\"", absl::StrReplaceAll(AbslView(cell), {{"\"", "\"\""}}));
  }
}

void AppendWithCommas(std::string_view line, char separator, Row& row, std::string& out) {
  if (separator == ',') {
    out += line;
    return;
  }
  row.Parse(line, separator);
  for (size_t i = 0; i < row.size(); ++i) {
    if (i > 0) out += ',';
    AppendCell(row.Untrimmed(i), separator, out);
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
      if (lines_.place().line > layout_.lines_above)
        AppendWithCommas(line, layout_.separator, row_, text_);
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

}  // namespace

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

std::string WithCommas(std::string_view text, char separator) {
  std::string converted;
  Row row;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    AppendWithCommas(text.substr(0, end), separator, row, converted);
    converted += text.substr(end, 1);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return converted;
}

std::unique_ptr<ByteStream> AsWritten(LineReader lines, const TableLayout& layout) {
  return std::make_unique<WrittenTableStream>(std::move(lines), layout);
}

}  // namespace fabscope
