#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <span>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/byte_reader.h"
#include "base/compression.h"
#include "base/line_templates.h"
#include "base/pieces.h"

namespace fabscope {
namespace columns {
namespace {

static_assert(std::endian::native == std::endian::little, "digits are written eight at a time");

// Short copies take a fixed size, and may read and write so far past their end.
constexpr size_t kOverrun = 32;
constexpr size_t kMostBytesOfNumber = 24 + 1 + kMostDecimals;
constexpr uint64_t kEightDigits = 100'000'000;
constexpr uint64_t kZeroCharacters = 0x3030303030303030;

// The digits of a number below 10^8, one in each byte, the first lowest. It halves all parts at
// once.
uint64_t EightDigitsOf(uint64_t number) {
  const uint64_t fours = number / 10'000 | number % 10'000 << 32;
  const uint64_t high_twos = (fours * 10486 >> 20) & 0x0000007F0000007F;
  const uint64_t twos = high_twos | (fours - 100 * high_twos) << 16;
  const uint64_t high_ones = (twos * 103 >> 10) & 0x000F000F000F000F;
  return high_ones | (twos - 10 * high_ones) << 8;
}

char* PutCharacters(uint64_t digits, size_t count, char* out) {
  const uint64_t characters = digits | kZeroCharacters;
  std::memcpy(out, &characters, sizeof(characters));
  return out + count;
}

char* PutShortWhole(uint64_t number, char* out) {
  const uint64_t digits = EightDigitsOf(number);
  const int zeros = std::countr_zero(digits | uint64_t{1} << 56) / 8;
  return PutCharacters(digits >> 8 * zeros, 8 - zeros, out);
}

char* PutWhole(uint64_t number, char* out) {
  if (number < kEightDigits) return PutShortWhole(number, out);
  const uint64_t high = number / kEightDigits;
  out = PutShortWhole(high < kEightDigits ? high : high / kEightDigits, out);
  if (high >= kEightDigits) out = PutCharacters(EightDigitsOf(high % kEightDigits), 8, out);
  return PutCharacters(EightDigitsOf(number % kEightDigits), 8, out);
}

// `number` has `scale` decimals, of which the first `decimals` are written.
char* PutFixedPoint(uint64_t number, size_t scale, size_t decimals, char* out) {
  out = PutWhole(number / kPowersOfTen[scale], out);
  if (decimals == 0) return out;
  *out++ = '.';
  const uint64_t fraction = number % kPowersOfTen[scale];
  if (scale <= 8)
    return PutCharacters(EightDigitsOf(fraction * kPowersOfTen[8 - scale]), decimals, out);
  const uint64_t sixteen = fraction * kPowersOfTen[kMostDecimals - scale];
  PutCharacters(EightDigitsOf(sixteen % kEightDigits), 0, out + 8);
  return PutCharacters(EightDigitsOf(sixteen / kEightDigits), decimals, out);
}

char* PutText(std::string_view text, char* out) {
  text.size() <= kOverrun ? std::memcpy(out, text.data(), kOverrun)
                          : std::memcpy(out, text.data(), text.size());
  return out + text.size();
}

// Trusts nothing in the piece, and takes memory only in proportion to the size that it claims.
class Decoder {
 public:
  explicit Decoder(std::string_view piece)
      : rest_(piece.substr(kMagic.size())), size_(TakeNumber(4)), checksum_(TakeNumber(8)) {}

  bool Decode(std::string& text) {
    return ReadOutline() && ReadLines() && ReadColumns() && rest_.empty() && Print(text) &&
           XXH3_64bits(text.data(), text.size()) == checksum_;
  }

 private:
  // 0 past the end.
  uint64_t TakeNumber(size_t bytes) {
    if (rest_.size() < bytes) return 0;
    const uint64_t number = ByteReader(rest_, std::endian::little).Number(bytes);
    rest_.remove_prefix(bytes);
    return number;
  }

  bool TakeFrame(size_t max_bytes, std::string& bytes) {
    const uint64_t size = TakeNumber(4);
    if (size > rest_.size() || !Decompress(rest_.substr(0, size), max_bytes, bytes)) return false;
    rest_.remove_prefix(size);
    return true;
  }

  // `room_for` gives the place for as many numbers as the first plane has, or nothing.
  template <typename Number, typename RoomFor>
  bool TakePlanes(const RoomFor& room_for) {
    const uint64_t width = TakeNumber(1);
    if (width == 0 || width > sizeof(Number) || !TakeFrame(size_ + 1, plane_)) return false;
    const std::span<Number> numbers = room_for(plane_.size());
    if (numbers.size() != plane_.size()) return false;
    std::ranges::transform(plane_, numbers.begin(),
                           [](char byte) { return static_cast<uint8_t>(byte); });
    for (size_t byte = 1; byte < width; ++byte) {
      if (!TakeFrame(numbers.size(), plane_) || plane_.size() != numbers.size()) return false;
      const auto* bytes = reinterpret_cast<const uint8_t*>(plane_.data());
      for (size_t i = 0; i < numbers.size(); ++i) numbers[i] |= Number{bytes[i]} << 8 * byte;
    }
    return true;
  }

  bool ReadOutline() {
    if (!TakeFrame(kMostFields + size_ / 2, outline_) || outline_.size() <= kMostFields ||
        outline_.back() != '\n')
      return false;
    std::memcpy(scales_.data(), outline_.data(), kMostFields);
    const size_t size = outline_.size();
    outline_.resize(size + kOverrun);
    for (std::string_view shapes =
             std::string_view(outline_).substr(kMostFields, size - kMostFields);
         !shapes.empty();) {
      const std::string_view shape = shapes.substr(0, shapes.find('\n') + 1);
      if (!list_.Add(shape)) return false;
      const std::vector<Slot>& slots = list_.templates().back().slots;
      if (std::ranges::any_of(
              slots, [&](const Slot& slot) { return slot.decimals > scales_[slot.field]; }))
        return false;
      longest_line_ = std::max(longest_line_, shape.size() + slots.size() * kMostBytesOfNumber);
      shapes.remove_prefix(shape.size());
    }
    return std::ranges::max(scales_) <= kMostDecimals;
  }

  bool ReadLines() {
    return TakePlanes<uint32_t>([this](size_t count) {
             lines_.resize(count);
             return std::span(lines_);
           }) &&
           !lines_.empty() && std::ranges::max(lines_) < list_.templates().size();
  }

  bool ReadColumns() {
    std::vector<size_t> uses(list_.templates().size());
    for (const uint32_t line : lines_) ++uses[line];
    std::vector<size_t> sizes(list_.column_count());
    size_t total = 0;
    for (size_t id = 0; id < uses.size(); ++id) {
      for (const Slot& slot : list_.templates()[id].slots) sizes[slot.column] += uses[id];
      total += uses[id] * list_.templates()[id].slots.size();
    }
    // A number and what ends it take two bytes at least.
    if (total > size_ / 2 + 1) return false;
    codes_ = std::make_unique_for_overwrite<uint64_t[]>(total);
    uint64_t* start = codes_.get();
    for (size_t column = 0; column < sizes.size(); ++column) {
      const uint64_t base = TakeNumber(1);
      if (base >= kBaseCount ||
          !TakePlanes<uint64_t>([&](size_t) { return std::span(start, sizes[column]); }))
        return false;
      columns_[column] = {start, static_cast<Base>(base)};
      start += sizes[column];
    }
    return true;
  }

  bool Print(std::string& text) {
    // The last line has a line end that the text lacks.
    text.resize(size_ + 1 + longest_line_ + kOverrun);
    char* out = text.data();
    const char* const end = out + size_ + 1;
    Bases bases;
    for (const uint32_t id : lines_) {
      if (out >= end) return false;
      const LineTemplate& line = list_.templates()[id];
      bool is_first = true;
      for (const Slot& slot : line.slots) {
        auto& [next_code, base] = columns_[slot.column];
        const uint64_t code = *next_code++;
        const uint64_t number = base == kNothing ? code : bases.Of(base, slot) + UnZigZag(code);
        bases.Remember(slot, number, std::exchange(is_first, false));
        out = PutText(slot.lead, out);
        const size_t scale = scales_[slot.field];
        out = scale == 0 ? PutWhole(number, out) : PutFixedPoint(number, scale, slot.decimals, out);
      }
      out = PutText(line.tail, out);
    }
    text.resize(size_);
    return out == end;
  }

  std::string_view rest_;
  size_t size_;
  uint64_t checksum_;
  std::string outline_;
  std::array<uint8_t, kMostFields> scales_{};
  TemplateList list_;
  size_t longest_line_ = 0;
  std::string plane_;
  std::vector<uint32_t> lines_;
  std::unique_ptr<uint64_t[]> codes_;
  // Each one's next code, and its base.
  std::array<std::pair<const uint64_t*, Base>, kMostColumns> columns_{};
};

}  // namespace
}  // namespace columns

bool DecodeColumns(std::string_view piece, std::string& text) {
  return IsInColumns(piece) && columns::Decoder(piece).Decode(text);
}

}  // namespace fabscope
