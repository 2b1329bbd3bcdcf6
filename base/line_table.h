// Text as a table, which has a row for each line: its template, and its numbers by their fields.
#pragma once

#include <span>

#include "base/line_templates.h"
#include "base/unset_vector.h"

namespace fabscope::columns {

struct LineTable {
  // Whether so many lines, with the templates so far, are few enough for a text of this size. It
  // bounds the memory that a piece can ask for.
  bool Fits(size_t line_count, size_t text_bytes) const;

  // Gives each field that a template has room for so many numbers.
  void ResizeFields(size_t line_count);

  // Keeps as much memory as the usual piece needs.
  void Clear();

  TemplateList list;
  // Each line's template.
  std::vector<uint32_t> lines;
  // By field, and then by line: the number without its point. Empty for a field in which no
  // template has one. Where only the line has none, it is 0 once ZeroEmptyCells has run.
  std::array<UnsetVector<uint64_t>, kMostFields> numbers;
  // Where each line starts in the text. Only decoding fills this.
  std::vector<uint32_t> line_starts;
};

// The lines of each group of templates, which are the rows of its columns.
class GroupedLines {
 public:
  explicit GroupedLines(const LineTable& table);
  GroupedLines(const GroupedLines&) = delete;
  GroupedLines& operator=(const GroupedLines&) = delete;

  std::span<const uint32_t> Of(const Column& column) const { return OfGroup(column.group); }
  std::span<const uint32_t> OfGroup(size_t group) const { return by_group_[group]; }
  // By line.
  std::span<const uint16_t> groups() const { return groups_; }

 private:
  UnsetVector<uint16_t> groups_;
  UnsetVector<uint32_t> lines_;
  std::vector<std::span<const uint32_t>> by_group_;
};

void ZeroEmptyCells(LineTable& table, const GroupedLines& grouped);

}  // namespace fabscope::columns
