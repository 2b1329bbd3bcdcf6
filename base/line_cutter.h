// The first step of putting text in columns: it takes the numbers out of the lines.
#pragma once

#include <deque>
#include <memory>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "base/line_layouts.h"

namespace fabscope::columns {

class LineCutter {
 public:
  // `text` has no kNumberMark, and must outlive this.
  explicit LineCutter(std::string_view text, bool with_vectors = LineLayouts::AreSupported());

  // False if the lines have too little in common.
  [[nodiscard]] bool CutAll();

  // The templates, and the text of each.
  TemplateList& list() { return list_; }
  const std::deque<std::string>& shapes() const { return shapes_; }
  // Each line's template, and all their numbers without the points.
  const std::vector<uint32_t>& lines() const { return lines_; }
  const uint64_t* numbers() const { return numbers_.get(); }
  size_t number_count() const { return next_number_ - numbers_.get(); }

 private:
  bool CutLines(const char* at, const char* end);
  std::string_view CutLine(const char*& line);
  bool Remember(std::string_view shape);

  std::string_view text_;
  // Room for the template of the present line.
  std::unique_ptr<char[]> shape_;
  std::deque<std::string> shapes_;
  size_t shape_bytes_ = 0;
  absl::flat_hash_map<absl::string_view, uint32_t> ids_;
  // Null without vector instructions.
  std::unique_ptr<LineLayouts> layouts_;
  TemplateList list_;
  std::vector<uint32_t> lines_;
  std::unique_ptr<uint64_t[]> numbers_;
  uint64_t* next_number_;
};

}  // namespace fabscope::columns
