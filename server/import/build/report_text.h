// The pieces that the text reports are made of: tables in boxes, fields and figures.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <re2/re2.h>

#include "server/import/import.h"
#include "server/model/resources.h"

namespace fabscope::build {

// For patterns over bytes that need not be UTF-8.
struct Pattern : RE2 {
  explicit Pattern(const char* pattern) : RE2(pattern, RE2::Latin1) {}
};

// The first group of the first match, trimmed. Empty if there is none.
std::string_view Find(std::string_view text, const RE2& pattern);

// Of `12`, `81 (28%)` or `4377 [7.80%]` the first number, and of `1 ~ 72` the last. Nothing for
// `?`, `-`, `NA`, `undef`, `inf` and `~0`.
std::optional<double> FigureIn(std::string_view cell);

template <typename Message>
void Put(Message& message, void (Message::*set)(double), std::optional<double> figure) {
  if (figure) (message.*set)(*figure);
}

// The error for a report that lacks what it is read for.
absl::Status LacksPart(std::string_view part);

// A row whose cells are found by their headings, which are in lower case.
class ReportRow {
 public:
  // The cell under this very heading, or else under the first that contains it. Trimmed.
  std::optional<std::string_view> Cell(std::string_view heading) const;
  std::optional<double> Figure(std::string_view heading) const {
    return FigureIn(Cell(heading).value_or(""));
  }
  // The first cell, and the spaces before it.
  std::string_view Name() const;
  size_t Indent() const { return cells.front().find_first_not_of(' '); }

  std::vector<std::string> headings;
  std::vector<std::string_view> cells;
};

// Takes a report's lines one by one, and finds the rows of its boxed tables. A heading of several
// lines is joined from top to bottom, as in `latency (cycles) max`.
class BoxedTables {
 public:
  explicit BoxedTables(Import& import) : import_(import) {}

  // Null unless the line is a whole row. Valid as long as the line. A damaged row is counted.
  const ReportRow* Take(std::string_view line, const Place& place);
  // How many tables have begun.
  int64_t count() const { return count_; }

 private:
  enum class State : uint8_t { kOutside, kInHeading, kInRows, kAfterGap };

  void JoinHeadings();

  Import& import_;
  State state_ = State::kOutside;
  bool follows_ruler_ = false;
  bool has_rows_ = false;
  int64_t count_ = 0;
  std::vector<std::string> heading_lines_;
  ReportRow row_;
};

// Hands `take` each line, but not a last one that may be cut short. A table's row shows by its bar
// that it is whole, and the sum in a linker's map by its last word.
template <typename Take>
absl::Status ForEachLine(Import& import, size_t file, Take take) {
  LineReader lines = import.Lines(file);
  for (std::string_view line; lines.Next(line);) {
    const bool has_own_end = line.ends_with('|') || line.ends_with(" Total");
    if (!lines.unterminated() || has_own_end) take(line, lines.place());
  }
  return lines.status();
}

// Turns indents into depths.
class Nesting {
 public:
  int32_t DepthAt(size_t indent) {
    while (!indents_.empty() && indents_.back() >= indent) indents_.pop_back();
    indents_.push_back(indent);
    return static_cast<int32_t>(indents_.size()) - 1;
  }

 private:
  std::vector<size_t> indents_;
};

}  // namespace fabscope::build
