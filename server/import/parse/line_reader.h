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

  // Of the line last returned.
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
