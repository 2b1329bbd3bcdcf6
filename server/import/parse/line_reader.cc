#include "server/import/parse/line_reader.h"

#include <algorithm>

#include "base/line_table.h"
#include "base/status.h"
#include "base/text.h"

namespace fabscope {

bool LineReader::NextAcrossStretches(std::string_view& line) {
  joined_.assign(rest_);
  rest_ = {};
  whole_rows_ = 0;
  while (!ended_ && std::ssize(joined_) <= max_line_bytes_) {
    absl::StatusOr<std::string_view> stretch = stream_->Next();
    status_ = stretch.status();
    ended_ = !stretch.ok() || stretch->empty();
    if (ended_) break;
    stretch_ = *stretch;
    if (!std::exchange(started_, true)) {
      *stretch = WithoutByteOrderMark(*stretch);
      if (!Contains(*stretch, "\n") && Contains(stretch->substr(0, stretch->size() - 1), "\r")) {
        line_end_ = '\r';
      }
    }
    const size_t end = stretch->find(line_end_);
    joined_.append(stretch->substr(0, end));
    if (end != std::string_view::npos) {
      rest_ = stretch->substr(end + 1);
      table_ = line_end_ == '\n' ? stream_->table() : nullptr;
      // The last row runs on into the next stretch.
      whole_rows_ = table_ == nullptr ? 0 : table_->lines.size() - 1;
      first_line_ = number_ + 1;
      line = joined_;
      return Accept(line);
    }
  }
  if (!status_.ok() || joined_.empty()) return false;
  unterminated_ = joined_.back() != '\r';
  line = joined_;
  return Accept(line);
}

void LineReader::SkipTo(size_t row) {
  rest_ = stretch_.substr(table_->line_starts[row]);
  number_ = first_line_ + static_cast<int64_t>(row) - 1;
}

bool LineReader::RefuseLongLine() {
  status_ =
      Fail(v1::ERROR_REASON_LIMIT_EXCEEDED,
           "{}:{}: the line is longer than the limit of {}; leave the file out if it is damaged",
           path_, number_, ByteSize(max_line_bytes_));
  ended_ = true;
  rest_ = {};
  return false;
}

std::string_view WithoutByteOrderMark(std::string_view text) {
  ConsumePrefix(text, "\xEF\xBB\xBF");
  return text;
}

std::vector<std::string_view> FilledLines(std::string_view text, size_t max_lines) {
  std::vector<std::string_view> lines;
  text = WithoutByteOrderMark(text);
  while (!text.empty() && lines.size() < max_lines) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = Trim(text.substr(0, end));
    if (line.find_first_not_of(",\" \t") != std::string_view::npos) lines.push_back(line);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

}  // namespace fabscope
