// One line of the vendor's comma-separated files.
//
// These are not real CSV: nothing is quoted, so a quote is usually just a character. A spreadsheet
// that saves one again quotes cells and pads rows with commas, and Row undoes both.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fabscope {

class Row {
 public:
  Row() = default;
  explicit Row(std::string_view line) { Parse(line); }
  Row(const Row&) = delete;
  Row& operator=(const Row&) = delete;

  // Replaces the cells, reusing memory.
  void Parse(std::string_view line, char separator = ',');

  // Empty cells at the end do not count.
  size_t size() const { return cells_.size(); }
  bool empty() const { return cells_.empty(); }

  // Trimmed. Empty past the end.
  std::string_view operator[](size_t cell) const;
  std::string_view Untrimmed(size_t cell) const { return cells_[cell]; }

  // Cells `first` to `last` with the commas between them, for text that had commas in it.
  std::string_view Joined(size_t first, size_t last = SIZE_MAX) const;

 private:
  // The line without its quoting.
  std::string text_;
  std::vector<std::string_view> cells_;
};

// Milliseconds as written, in nanoseconds. Nothing if it is no number, or past kMaxTime.
std::optional<int64_t> ParseMsAsNs(std::string_view text);

// A decimal or `0x` number of up to 64 bits.
std::optional<int64_t> ParseAddress(std::string_view text);

}  // namespace fabscope
