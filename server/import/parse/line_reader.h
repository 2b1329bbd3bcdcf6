// Cuts a file into lines.
//
//   LineReader lines(files.Open(file), path, limits);
//   for (std::string_view line; lines.Next(line);) Use(line);
//   RETURN_IF_ERROR(lines.status());
#pragma once

#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include <absl/status/status.h>

#include "server/model/diagnostics.h"
#include "server/model/files.h"
#include "server/model/limits.h"

namespace fabscope {

// Whole lines that have not been read yet, as rows of a table.
struct RowsAhead {
  bool empty() const { return first >= end; }

  const columns::LineTable* table = nullptr;
  size_t first = 0;
  size_t end = 0;
  // The number of the line that the table's row 0 belongs to, which tells the table from others.
  int64_t first_line = 0;
};

// Lines may end in LF, CRLF or CR, and a byte order mark is dropped.
class LineReader {
 public:
  // `path` must outlive the reader.
  LineReader(std::unique_ptr<ByteStream> stream, std::string_view path, const Limits& limits)
      : stream_(std::move(stream)), path_(path), max_line_bytes_(limits.line_bytes) {}

  // False at the end of the file or after an error. `line` is valid until the next call.
  [[gnu::always_inline]] bool Next(std::string_view& line) {
    const void* end = rest_.empty() ? nullptr : std::memchr(rest_.data(), line_end_, rest_.size());
    if (end == nullptr) return NextAcrossStretches(line);
    line = rest_.substr(0, static_cast<const char*>(end) - rest_.data());
    rest_.remove_prefix(line.size() + 1);
    return Accept(line);
  }

  // For a reader that wants only the numbers of lines, and so need not parse them. There may be
  // none. They can be longer than the limit, and are valid until the next call of Next.
  RowsAhead rows_ahead() const {
    return {table_, static_cast<size_t>(number_ + 1 - first_line_), whole_rows_, first_line_};
  }
  // Passes over the lines before `row`, which is one of those or their end.
  void SkipTo(size_t row);

  // Of the line last returned or passed over.
  Place place() const { return {path_, number_}; }

  // Whether the line last returned ran into the end of the file, so it may be cut short.
  bool unterminated() const { return unterminated_; }

  const absl::Status& status() const { return status_; }

 private:
  [[gnu::always_inline]] bool Accept(std::string_view& line) {
    ++number_;
    if (std::ssize(line) > max_line_bytes_) return RefuseLongLine();
    while (!line.empty() && line.back() == '\r') line.remove_suffix(1);
    return true;
  }

  bool NextAcrossStretches(std::string_view& line);
  bool RefuseLongLine();

  std::unique_ptr<ByteStream> stream_;
  std::string_view path_;
  int64_t max_line_bytes_;
  std::string_view rest_;
  std::string joined_;
  // These describe the stretch that `rest_` ends.
  std::string_view stretch_;
  const columns::LineTable* table_ = nullptr;
  size_t whole_rows_ = 0;
  int64_t first_line_ = 0;
  char line_end_ = '\n';
  int64_t number_ = 0;
  bool started_ = false;
  bool ended_ = false;
  bool unterminated_ = false;
  absl::Status status_;
};

std::string_view WithoutByteOrderMark(std::string_view text);

// The lines of a text in memory that hold more than white space and commas, trimmed.
std::vector<std::string_view> FilledLines(std::string_view text, size_t max_lines);

}  // namespace fabscope
