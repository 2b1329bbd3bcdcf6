#include "base/line_cutter.h"

#include <algorithm>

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

}  // namespace

LineCutter::LineCutter(std::string_view text, bool with_vectors)
    : text_(text),
      shape_(std::make_unique_for_overwrite<char[]>(text.size() + 1 + kMostFields)),
      layouts_(with_vectors ? std::make_unique<LineLayouts>() : nullptr),
      numbers_(std::make_unique_for_overwrite<uint64_t[]>(text.size() / 2 + 1 +
                                                          LineLayouts::kMostNumbers)),
      next_number_(numbers_.get()) {}

bool LineCutter::CutAll() {
  const size_t overrun_from = text_.size() - std::min(text_.size(), LineLayouts::kBytesRead);
  const size_t body_size = text_.substr(0, overrun_from).rfind('\n') + 1;
  // With a line end after it, no scan needs to look for the end of the text.
  const std::string rest =
      std::string(text_.substr(body_size)) + '\n' + std::string(LineLayouts::kBytesRead, '\0');
  const char* const body = text_.data();
  return CutLines(body, body + body_size) &&
         CutLines(rest.data(), rest.data() + rest.size() - LineLayouts::kBytesRead);
}

bool LineCutter::CutLines(const char* at, const char* end) {
  while (at != end) {
    const char* const line = at;
    if (!Remember(CutLine(at))) return false;
    if (layouts_ == nullptr) continue;
    layouts_->Learn({line, at}, list_.templates()[lines_.back()], lines_.back());
    at = layouts_->Match(at, end, lines_, next_number_);
  }
  return true;
}

// Moves past one line, keeps its numbers, and returns its template.
std::string_view LineCutter::CutLine(const char*& line) {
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
      *next_number_++ = number;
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

bool LineCutter::Remember(std::string_view shape) {
  auto known = ids_.find({shape.data(), shape.size()});
  if (known == ids_.end()) {
    // Text with so little in common is no table of numbers, or too small to gain.
    shape_bytes_ += shape.size();
    if (2 * shape_bytes_ > text_.size() || !list_.Add(shapes_.emplace_back(shape))) return false;
    known = ids_.emplace(shapes_.back(), shapes_.size() - 1).first;
  }
  lines_.push_back(known->second);
  return true;
}

}  // namespace fabscope::columns
