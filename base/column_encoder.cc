#include <algorithm>
#include <bit>
#include <cstring>
#include <deque>
#include <memory>
#include <span>
#include <utility>

#include <absl/container/flat_hash_map.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/compression.h"
#include "base/line_templates.h"
#include "base/pieces.h"

namespace fabscope {
namespace columns {
namespace {

void AppendLittleEndian(uint64_t number, size_t bytes, std::string& out) {
  for (size_t i = 0; i < bytes; ++i) out += static_cast<char>(number >> 8 * i);
}

void AppendFrame(std::string_view bytes, std::string& out) {
  const std::string frame = Compress(bytes);
  AppendLittleEndian(frame.size(), 4, out);
  out += frame;
}

// The low bytes of all numbers, then the next, and so on: each of those compresses by itself.
template <typename Number>
void AppendPlanes(std::span<const Number> numbers, std::string& out) {
  Number all_bits = 1;
  for (const Number number : numbers) all_bits |= number;
  const size_t width = (std::bit_width(all_bits) + 7) / 8;
  out += static_cast<char>(width);
  std::string plane(numbers.size(), '\0');
  for (size_t byte = 0; byte < width; ++byte) {
    std::ranges::transform(numbers, plane.begin(),
                           [byte](Number number) { return static_cast<char>(number >> 8 * byte); });
    AppendFrame(plane, out);
  }
}

constexpr std::array<bool, 256> kEndsField = [] {
  std::array<bool, 256> ends{};
  for (size_t byte = 0; byte < ends.size(); ++byte) ends[byte] = EndsField(static_cast<char>(byte));
  return ends;
}();

bool IsFieldEnd(char byte) { return kEndsField[static_cast<uint8_t>(byte)]; }

// Returns the first byte that is no digit.
const char* TakeDigits(const char* at, uint64_t& number) {
  for (uint8_t digit = 0; (digit = static_cast<uint8_t>(*at - '0')) < 10; ++at)
    number = 10 * number + digit;
  return at;
}

struct TemplateHash {
  size_t operator()(std::string_view text) const { return XXH3_64bits(text.data(), text.size()); }
};

class Encoder {
 public:
  explicit Encoder(std::string_view text)
      : text_(text),
        shape_(std::make_unique_for_overwrite<char[]>(text.size() + 1 + kMostFields)),
        numbers_(std::make_unique_for_overwrite<uint64_t[]>(text.size() / 2 + 1)) {}

  std::optional<std::string> Encode() {
    // With a line end after it, no scan needs to look for the end of the text.
    const size_t whole_lines = text_.rfind('\n') + 1;
    const std::string last_line = std::string(text_.substr(whole_lines)) + '\n';
    if (!CutLines(text_.substr(0, whole_lines)) || !CutLines(last_line) || !ScaleFits())
      return std::nullopt;
    ChooseBases();
    std::string out(kMagic);
    AppendLittleEndian(text_.size(), 4, out);
    AppendLittleEndian(XXH3_64bits(text_.data(), text_.size()), 8, out);
    std::string outline(scales_.begin(), scales_.end());
    for (const std::string& shape : shapes_) outline += shape;
    AppendFrame(outline, out);
    AppendPlanes<uint32_t>(lines_, out);
    AppendColumns(out);
    return out;
  }

 private:
  bool CutLines(std::string_view lines) {
    for (const char* at = lines.data(); at != lines.data() + lines.size();) {
      if (!Remember(CutLine(at))) return false;
    }
    return true;
  }

  // Moves past one line, keeps its numbers, and returns its template.
  std::string_view CutLine(const char*& line) {
    const char* at = line;
    char* out = shape_.get();
    uint64_t* numbers = numbers_.get() + number_count_;
    for (size_t field = 0;; ++field) {
      const char* start = at;
      uint64_t number = 0;
      at = TakeDigits(at, number);
      const auto whole_digits = static_cast<size_t>(at - start);
      const bool has_point = whole_digits > 0 && *at == '.';
      if (has_point) at = TakeDigits(at + 1, number);
      const size_t decimals = has_point ? at - start - whole_digits - 1 : 0;
      // It must print back as it is. A lone 0 stays text, since it often means "none".
      const bool is_number = whole_digits > 0 && IsFieldEnd(*at) && field < kMostFields &&
                             has_point == (decimals > 0) &&
                             (*start != '0' || (whole_digits == 1 && has_point)) &&
                             whole_digits + decimals <= kMostDigits && decimals <= kMostDecimals;
      if (is_number) {
        *numbers++ = number;
        *out++ = kNumberMark;
        *out++ = static_cast<char>('A' + decimals);
        whole_digits_[field] = std::max(whole_digits_[field], static_cast<uint8_t>(whole_digits));
      } else {
        for (at = start; !IsFieldEnd(*at);) *out++ = *at++;
      }
      *out++ = *at;
      if (*at++ == '\n') break;
    }
    line = at;
    number_count_ = numbers - numbers_.get();
    return {shape_.get(), out};
  }

  bool Remember(std::string_view shape) {
    // Most lines have the shape of one just before, which is quicker to compare than to look up.
    for (const uint32_t id : recent_) {
      if (id >= shapes_.size() || shapes_[id] != shape) continue;
      lines_.push_back(id);
      return true;
    }
    auto known = ids_.find(shape);
    if (known == ids_.end()) {
      // Text with so little in common is no table of numbers, or too small to gain.
      shape_bytes_ += shape.size();
      if (2 * shape_bytes_ > text_.size() || !list_.Add(shapes_.emplace_back(shape))) return false;
      for (const Slot& slot : list_.templates().back().slots)
        scales_[slot.field] = std::max(scales_[slot.field], slot.decimals);
      known = ids_.emplace(shapes_.back(), shapes_.size() - 1).first;
    }
    recent_ = {known->second, recent_.front()};
    lines_.push_back(known->second);
    return true;
  }

  // All numbers of a field get as many decimals as its finest has, so that they can be subtracted.
  bool ScaleFits() const {
    for (size_t field = 0; field < kMostFields; ++field) {
      if (size_t{whole_digits_[field]} + scales_[field] > kMostDigits) return false;
    }
    return true;
  }

  // Calls `take` with each slot of a line and its scaled number. Returns the next line's numbers.
  template <typename Take>
  const uint64_t* ForNumbers(uint32_t line, const uint64_t* numbers, Bases& bases,
                             const Take& take) const {
    bool is_first = true;
    for (const Slot& slot : list_.templates()[line].slots) {
      const uint64_t number = *numbers++ * kPowersOfTen[scales_[slot.field] - slot.decimals];
      take(slot, number);
      bases.Remember(slot, number, std::exchange(is_first, false));
    }
    return numbers;
  }

  // By the bits that each base needs in some stretches of lines.
  void ChooseBases() {
    constexpr size_t kStretchLines = 128;
    const size_t stride = kStretchLines * std::max<size_t>(lines_.size() / (16 * kStretchLines), 1);
    std::vector<std::array<uint64_t, kBaseCount>> bits(list_.column_count());
    Bases bases;
    const uint64_t* numbers = numbers_.get();
    uses_.assign(shapes_.size(), 0);
    for (size_t i = 0, in_stride = 0; i < lines_.size(); ++i) {
      ++uses_[lines_[i]];
      if (++in_stride == stride) in_stride = 0;
      if (in_stride > kStretchLines) {
        numbers += list_.templates()[lines_[i]].slots.size();
        continue;
      }
      numbers = ForNumbers(lines_[i], numbers, bases, [&](const Slot& slot, uint64_t number) {
        for (const Base base : {kNothing, kLastInField, kFirstInLine, kLastInColumn})
          bits[slot.column][base] +=
              std::bit_width(base == kNothing ? number : ZigZag(number - bases.Of(base, slot)));
      });
    }
    for (const auto& by_base : bits)
      chosen_.push_back(static_cast<Base>(std::ranges::min_element(by_base) - by_base.begin()));
  }

  void AppendColumns(std::string& out) const {
    std::vector<size_t> sizes(list_.column_count());
    for (size_t id = 0; id < uses_.size(); ++id) {
      for (const Slot& slot : list_.templates()[id].slots) sizes[slot.column] += uses_[id];
    }
    const auto codes = std::make_unique_for_overwrite<uint64_t[]>(number_count_);
    std::vector<uint64_t*> ends(sizes.size(), codes.get());
    for (size_t column = 1; column < sizes.size(); ++column)
      ends[column] = ends[column - 1] + sizes[column - 1];
    Bases bases;
    const uint64_t* numbers = numbers_.get();
    for (const uint32_t line : lines_) {
      numbers = ForNumbers(line, numbers, bases, [&](const Slot& slot, uint64_t number) {
        const Base base = chosen_[slot.column];
        *ends[slot.column]++ = base == kNothing ? number : ZigZag(number - bases.Of(base, slot));
      });
    }
    for (size_t column = 0; column < sizes.size(); ++column) {
      out += static_cast<char>(chosen_[column]);
      AppendPlanes<uint64_t>({ends[column] - sizes[column], ends[column]}, out);
    }
  }

  std::string_view text_;
  // Room for the template of the present line.
  std::unique_ptr<char[]> shape_;
  std::deque<std::string> shapes_;
  size_t shape_bytes_ = 0;
  absl::flat_hash_map<std::string_view, uint32_t, TemplateHash, std::equal_to<>> ids_;
  std::array<uint32_t, 2> recent_{};
  TemplateList list_;
  // By template.
  std::vector<size_t> uses_;
  // Each line's template, and all their numbers without the points.
  std::vector<uint32_t> lines_;
  std::unique_ptr<uint64_t[]> numbers_;
  size_t number_count_ = 0;
  // By field, the most digits before and after the point.
  std::array<uint8_t, kMostFields> whole_digits_{};
  std::array<uint8_t, kMostFields> scales_{};
  // By column.
  std::vector<Base> chosen_;
};

}  // namespace
}  // namespace columns

std::optional<std::string> EncodeColumns(std::string_view text) {
  if (text.size() > UINT32_MAX || text.find(columns::kNumberMark) != std::string_view::npos)
    return std::nullopt;
  return columns::Encoder(text).Encode();
}

}  // namespace fabscope
