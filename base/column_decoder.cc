#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <numeric>
#include <span>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/byte_planes.h"
#include "base/byte_reader.h"
#include "base/compression.h"
#include "base/line_templates.h"
#include "base/pieces.h"
#include "base/vector_clones.h"
#include "base/zigzag.h"

namespace fabscope {
namespace columns {
namespace {

static_assert(std::endian::native == std::endian::little, "digits are written eight at a time");

// Short copies take a fixed size, and may write so far past their end.
constexpr size_t kOverrun = 16;
constexpr size_t kMostBytesOfNumber = 24 + 1 + kMostDecimals;
constexpr uint32_t kFourDigits = 10'000;
constexpr uint64_t kEightDigits = 100'000'000;
constexpr uint64_t kZeroCharacters = 0x3030303030303030;

// The digits of each number, one in each byte, the first lowest.
constexpr std::array<uint32_t, kFourDigits> kDigitsOf = [] {
  std::array<uint32_t, kFourDigits> digits{};
  for (uint32_t i = 0; i < kFourDigits; ++i)
    digits[i] = i / 1000 | i / 100 % 10 << 8 | i / 10 % 10 << 16 | i % 10 << 24;
  return digits;
}();

// Of a number below 10^8.
[[gnu::always_inline]] inline uint64_t EightDigitsOf(uint64_t number) {
  const auto low = static_cast<uint32_t>(number);
  return kDigitsOf[low / kFourDigits] | uint64_t{kDigitsOf[low % kFourDigits]} << 32;
}

[[gnu::always_inline]] inline char* PutCharacters(uint64_t digits, size_t count, char* out) {
  const uint64_t characters = digits | kZeroCharacters;
  std::memcpy(out, &characters, sizeof(characters));
  return out + count;
}

[[gnu::always_inline]] inline char* PutShortWhole(uint64_t number, char* out) {
  const uint64_t digits = EightDigitsOf(number);
  const unsigned zeros = std::countr_zero(digits | uint64_t{1} << 56) / 8U;
  return PutCharacters(digits >> 8 * zeros, 8 - zeros, out);
}

char* PutLongWhole(uint64_t number, char* out) {
  const uint64_t high = number / kEightDigits;
  out = PutShortWhole(high < kEightDigits ? high : high / kEightDigits, out);
  if (high >= kEightDigits) out = PutCharacters(EightDigitsOf(high % kEightDigits), 8, out);
  return PutCharacters(EightDigitsOf(number % kEightDigits), 8, out);
}

[[gnu::always_inline]] inline char* PutWhole(uint64_t number, char* out) {
  if (number < kFourDigits) {
    const uint32_t digits = kDigitsOf[number];
    const unsigned zeros = std::countr_zero(digits | 1U << 24) / 8U;
    return PutCharacters(digits >> 8 * zeros, 4 - zeros, out);
  }
  return number < kEightDigits ? PutShortWhole(number, out) : PutLongWhole(number, out);
}

// `number` has `scale` decimals, of which the first `decimals` are written.
[[gnu::always_inline]] inline char* PutFixedPoint(uint64_t number, size_t scale, size_t decimals,
                                                  char* out) {
  // The vendor's times have six decimals, and to divide by a constant is several times as quick.
  constexpr size_t kUsualScale = 6;
  const uint64_t whole =
      scale == kUsualScale ? number / kPowersOfTen[kUsualScale] : number / kPowersOfTen[scale];
  const uint64_t fraction = number - whole * kPowersOfTen[scale];
  out = PutWhole(whole, out);
  if (decimals == 0) return out;
  *out++ = '.';
  if (scale <= 8) return PutCharacters(EightDigitsOf(fraction) >> 8 * (8 - scale), decimals, out);
  const uint64_t sixteen = fraction * kPowersOfTen[kMostDecimals - scale];
  PutCharacters(EightDigitsOf(sixteen % kEightDigits), 0, out + 8);
  return PutCharacters(EightDigitsOf(sixteen / kEightDigits), decimals, out);
}

[[gnu::always_inline]] inline char* PutText(const Literal& literal, char* out) {
  const size_t size = literal.text.size();
  size <= kOverrun ? std::memcpy(out, literal.head.data(), kOverrun)
                   : std::memcpy(out, literal.text.data(), size);
  return out + size;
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

  // Fills `planes_` with some of one size.
  bool TakePlanes() {
    const uint64_t width = TakeNumber(1);
    if (width == 0 || width > kMostPlanes) return false;
    planes_.clear();
    for (std::string& plane : std::span(plane_bytes_).first(width)) {
      if (!TakeFrame(size_ + 1, plane) || plane.size() != plane_bytes_[0].size()) return false;
      planes_.emplace_back(plane);
    }
    return true;
  }

  bool ReadOutline() {
    if (!TakeFrame(size_ / 2, outline_) || !outline_.ends_with('\n')) return false;
    for (std::string_view shapes = outline_; !shapes.empty();) {
      const std::string_view shape = shapes.substr(0, shapes.find('\n') + 1);
      if (!list_.Add(shape)) return false;
      const std::vector<Slot>& slots = list_.templates().back().slots;
      longest_line_ = std::max(longest_line_, shape.size() + slots.size() * kMostBytesOfNumber);
      shapes.remove_prefix(shape.size());
    }
    list_.FindScales();
    return true;
  }

  bool ReadLines() {
    if (!TakePlanes() || planes_[0].empty()) return false;
    std::vector<uint64_t> ids(planes_[0].size());
    JoinPlanes(planes_, ids);
    lines_.assign(ids.begin(), ids.end());
    return std::ranges::max(ids) < list_.templates().size();
  }

  FABSCOPE_VECTOR_CLONES bool ReadColumns() {
    const std::vector<size_t> sizes = list_.ColumnSizes(lines_);
    const size_t total = std::accumulate(sizes.begin(), sizes.end(), size_t{0});
    // A number and what ends it take two bytes at least.
    if (total > size_ / 2 + 1) return false;
    differences_ = std::make_unique_for_overwrite<uint64_t[]>(total);
    std::vector<Base> bases;
    uint64_t* start = differences_.get();
    for (size_t column = 0; column < sizes.size(); ++column) {
      const uint64_t base = TakeNumber(1);
      const uint64_t first_code = TakeNumber(8);
      const std::span<uint64_t> codes(start, sizes[column]);
      if (base >= kBaseCount || codes.empty() || !TakePlanes() || planes_[0].size() != codes.size())
        return false;
      JoinPlanes(planes_, codes);
      codes.front() = first_code;
      if (base != kNothing) {
        for (uint64_t& code : codes) code = FromZigZag(code);
      }
      bases.push_back(static_cast<Base>(base));
      column_starts_[column] = start;
      start += sizes[column];
    }
    list_.SetBases(bases);
    return true;
  }

  FABSCOPE_VECTOR_CLONES bool Print(std::string& text) const {
    // The last line has a line end that the text lacks.
    text.resize(size_ + 1 + longest_line_ + kOverrun);
    char* out = text.data();
    const char* const end = out + size_ + 1;
    Bases bases;
    std::array<const uint64_t*, kMostColumns> next = column_starts_;
    const LineTemplate* const templates = list_.templates().data();
    for (const uint32_t id : lines_) {
      if (out >= end) return false;
      const LineTemplate& line = templates[id];
      for (const Slot& slot : line.slots) {
        const uint64_t number = bases.At(slot.base_cell) + *next[slot.column]++;
        bases.Remember(slot, number);
        out = PutText(slot.lead, out);
        out = slot.scale == 0 ? PutWhole(number, out)
                              : PutFixedPoint(number, slot.scale, slot.decimals, out);
      }
      out = PutText(line.tail, out);
    }
    const bool is_whole = out == end;
    text.resize(size_);
    return is_whole;
  }

  std::string_view rest_;
  size_t size_;
  uint64_t checksum_;
  std::string outline_;
  TemplateList list_;
  size_t longest_line_ = 0;
  std::array<std::string, kMostPlanes> plane_bytes_;
  std::vector<std::string_view> planes_;
  std::vector<uint32_t> lines_;
  // From the bases, column by column.
  std::unique_ptr<uint64_t[]> differences_;
  std::array<const uint64_t*, kMostColumns> column_starts_{};
};

}  // namespace
}  // namespace columns

bool DecodeColumns(std::string_view piece, std::string& text) {
  return IsInColumns(piece) && columns::Decoder(piece).Decode(text);
}

}  // namespace fabscope
