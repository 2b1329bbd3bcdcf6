#include "base/line_cutter.h"

#include <algorithm>
#include <memory>

#include <absl/container/flat_hash_map.h>

#include "base/line_layouts.h"

namespace fabscope::columns {
namespace {

// Returns the first byte that is no digit.
const char* SkipDigits(const char* at, uint64_t& number) {
  for (uint8_t digit = 0; (digit = static_cast<uint8_t>(*at - '0')) < 10; ++at)
    number = 10 * number + digit;
  return at;
}

// It must print back as it is. A lone 0 stays text, since it often means "none".
bool PrintsBack(char first, size_t whole_digits, size_t decimals) {
  return whole_digits > 0 && whole_digits + decimals <= kMostDigits &&
         (first != '0' || (whole_digits == 1 && decimals > 0));
}

class LineCutter {
 public:
  LineCutter(std::string_view text, bool with_vectors)
      : text_(text),
        shape_(std::make_unique_for_overwrite<char[]>(text.size() + 1 + kMostFields)),
        layouts_(with_vectors ? std::make_unique<LineLayouts>() : nullptr) {
    constexpr size_t kBytesOfShortEvent = 32;
    table_.lines.reserve(text.size() / kBytesOfShortEvent + kLinesAtOnce);
  }

  std::optional<LineTable> CutAll() && {
    const size_t overrun_from = text_.size() - std::min(text_.size(), LineLayouts::kBytesRead);
    const size_t body_size = text_.substr(0, overrun_from).rfind('\n') + 1;
    // With a line end after it, no scan needs to look for the end of the text.
    const std::string rest =
        std::string(text_.substr(body_size)) + '\n' + std::string(LineLayouts::kBytesRead, '\0');
    const char* const body = text_.data();
    const bool is_cut =
        CutStretch(body, body + body_size) &&
        CutStretch(rest.data(), rest.data() + rest.size() - LineLayouts::kBytesRead);
    if (!is_cut || !table_.Fits(line_count_, text_.size())) return std::nullopt;
    Resize(line_count_);
    return std::move(table_);
  }

 private:
  // So many rows are still in the nearest cache when they are filled.
  static constexpr size_t kLinesAtOnce = 512;

  bool CutStretch(const char* at, const char* end) {
    while (at != end) {
      if (line_count_ == table_.lines.size()) {
        if (!table_.Fits(line_count_, text_.size())) return false;
        Resize(line_count_ + kLinesAtOnce);
      }
      const char* const matched =
          layouts_ == nullptr ? at : layouts_->Match(at, end, table_, line_count_);
      if (matched != at) {
        at = matched;
      } else if (!AddLine(at)) {
        return false;
      }
    }
    return true;
  }

  void Resize(size_t line_count) {
    table_.lines.resize(line_count);
    table_.ResizeFields(line_count);
  }

  // Moves past one line, byte by byte.
  bool AddLine(const char*& at) {
    const char* const first = at;
    const std::string_view shape = CutLine(at);
    const std::string_view line(first, at);
    if (line.find(kNumberMark) != std::string_view::npos) return false;
    const std::optional<uint32_t> id = IdOf(shape);
    if (!id) return false;
    const LineTemplate& its_template = table_.list.templates()[*id];
    for (const Slot& slot : its_template.slots)
      table_.numbers[slot.field][line_count_] = numbers_[slot.field];
    table_.lines[line_count_++] = *id;
    if (layouts_ != nullptr) layouts_->Learn(line, its_template, *id);
    return true;
  }

  // Moves past one line, puts its numbers in `numbers_`, and returns its template.
  std::string_view CutLine(const char*& line) {
    const char* at = line;
    char* out = shape_.get();
    for (size_t field = 0;; ++field) {
      const char* start = at;
      uint64_t number = 0;
      at = SkipDigits(at, number);
      const auto whole_digits = static_cast<size_t>(at - start);
      const bool has_point = whole_digits > 0 && *at == '.';
      if (has_point) at = SkipDigits(at + 1, number);
      const size_t decimals = has_point ? at - start - whole_digits - 1 : 0;
      if (EndsField(*at) && field < kMostFields && has_point == (decimals > 0) &&
          decimals <= kMostDecimals && PrintsBack(*start, whole_digits, decimals)) {
        numbers_[field] = number;
        *out++ = kNumberMark;
        *out++ = static_cast<char>('A' + decimals);
      } else {
        for (at = start; !EndsField(*at);) *out++ = *at++;
      }
      *out++ = *at;
      if (*at++ == '\n') break;
    }
    line = at;
    return {shape_.get(), out};
  }

  std::optional<uint32_t> IdOf(std::string_view shape) {
    if (const auto known = ids_.find({shape.data(), shape.size()}); known != ids_.end())
      return known->second;
    // Text with so little in common is no table of numbers, or too small to gain.
    shape_bytes_ += shape.size();
    if (2 * shape_bytes_ > text_.size() || !table_.list.Add(shape) ||
        !table_.Fits(line_count_, text_.size()))
      return std::nullopt;
    table_.ResizeFields(table_.lines.size());
    const std::string_view kept = table_.list.templates().back().text;
    const auto id = static_cast<uint32_t>(ids_.size());
    ids_.emplace(absl::string_view(kept.data(), kept.size()), id);
    return id;
  }

  std::string_view text_;
  // The template of the present line, and its numbers by their fields.
  std::unique_ptr<char[]> shape_;
  std::array<uint64_t, kMostFields> numbers_{};
  size_t shape_bytes_ = 0;
  absl::flat_hash_map<absl::string_view, uint32_t> ids_;
  // Null without vector instructions.
  std::unique_ptr<LineLayouts> layouts_;
  // It has room for more lines than are cut.
  LineTable table_;
  size_t line_count_ = 0;
};

}  // namespace

std::optional<LineTable> CutLines(std::string_view text, bool with_vectors) {
  return LineCutter(text, with_vectors).CutAll();
}

}  // namespace fabscope::columns
