#include "server/import/parse/row.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "server/model/clock.h"

namespace fabscope {
namespace {

// The length of the quoted cell that starts `text`, or 0 if the cell is not quoted as a whole.
size_t QuotedLength(std::string_view text, char separator) {
  if (!text.starts_with('"')) return 0;
  for (size_t at = text.find('"', 1); at != std::string_view::npos; at = text.find('"', at + 2)) {
    if (at + 1 == text.size() || text[at + 1] == separator) return at + 1;
    if (text[at + 1] != '"') break;
  }
  return 0;
}

}  // namespace

void Row::Parse(std::string_view line, char separator) {
  cells_.clear();
  text_.clear();
  // The cells point into the text, which therefore must never move.
  text_.reserve(line.size() + 1);
  while (true) {
    const size_t start = text_.size();
    size_t length = QuotedLength(line, separator);
    if (length == 0) {
      length = std::min(line.find(separator), line.size());
      text_.append(line.substr(0, length));
    } else {
      for (size_t at = 1; at + 1 < length; at += line[at] == '"' ? 2 : 1) text_ += line[at];
    }
    cells_.push_back(std::string_view(text_).substr(start));
    if (length == line.size()) break;
    text_ += ',';
    line.remove_prefix(length + 1);
  }
  while (!cells_.empty() && Trim(cells_.back()).empty()) cells_.pop_back();
}

std::string_view Row::operator[](size_t cell) const {
  return cell < cells_.size() ? Trim(cells_[cell]) : std::string_view();
}

std::string_view Row::Joined(size_t first, size_t last) const {
  if (first >= cells_.size()) return {};
  last = std::min(last, cells_.size() - 1);
  return Trim({cells_[first].begin(), cells_[last].end()});
}

std::optional<int64_t> ParseMsAsNs(std::string_view text) {
  const std::optional<double> ms = ParseDouble(text);
  if (!ms || std::abs(*ms * kNsPerMs) >= static_cast<double>(kMaxTime)) return std::nullopt;
  return std::llround(*ms * kNsPerMs);
}

std::optional<int64_t> ParseAddress(std::string_view text) {
  const int base = ConsumePrefix(text, "0x") ? 16 : 10;
  uint64_t address = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), address, base);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return static_cast<int64_t>(address);
}

}  // namespace fabscope
