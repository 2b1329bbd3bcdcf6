#include <algorithm>
#include <bit>
#include <memory>
#include <span>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/byte_planes.h"
#include "base/compression.h"
#include "base/line_cutter.h"
#include "base/pieces.h"
#include "base/vector_clones.h"
#include "base/zigzag.h"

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

void AppendPlanes(std::span<const uint64_t> numbers, std::string& out) {
  const size_t width = std::max<size_t>(CountPlanes(numbers), 1);
  out += static_cast<char>(width);
  std::string plane;
  for (size_t byte = 0; byte < width; ++byte) {
    SplitOffPlane(numbers, byte, plane);
    AppendFrame(plane, out);
  }
}

// Adds to `bits` what the number would need from each base.
void CountBits(const Slot& slot, uint64_t unscaled, Bases& bases,
               std::array<uint64_t, kBaseCount>& bits) {
  const uint64_t number = unscaled * kPowersOfTen[slot.scale - slot.decimals];
  bits[kNothing] += std::bit_width(number);
  for (const Base base : {kLastInField, kFirstInLine, kLastInColumn, kNamedLine})
    bits[base] += 1 + std::bit_width(ToZigZag(number - bases.At(Bases::CellOf(base, slot))));
  bases.Remember(slot, number);
}

class Encoder {
 public:
  explicit Encoder(std::string_view text) : text_(text), cutter_(text) {}

  std::optional<std::string> Encode() {
    if (!cutter_.CutAll()) return std::nullopt;
    cutter_.list().FindScales();
    const std::vector<Base> bases = ChooseBases();
    cutter_.list().SetBases(bases);
    std::string out(kMagic);
    AppendLittleEndian(text_.size(), 4, out);
    AppendLittleEndian(XXH3_64bits(text_.data(), text_.size()), 8, out);
    std::string outline;
    for (const std::string& shape : cutter_.shapes()) outline += shape;
    AppendFrame(outline, out);
    AppendPlanes(std::vector<uint64_t>(cutter_.lines().begin(), cutter_.lines().end()), out);
    if (!AppendColumns(bases, out)) return std::nullopt;
    return out;
  }

 private:
  // By the bits that each base needs in some stretches of lines. A difference must save one, since
  // those of unrelated numbers are as short as the numbers, but more varied.
  std::vector<Base> ChooseBases() {
    constexpr size_t kStretches = 4;
    constexpr size_t kStretchLines = 256;
    const std::vector<uint32_t>& lines = cutter_.lines();
    const std::vector<LineTemplate>& templates = cutter_.list().templates();
    const size_t stride = std::max(lines.size() / kStretches, kStretchLines);
    std::vector<std::array<uint64_t, kBaseCount>> bits(cutter_.list().column_count());
    std::vector<size_t> slot_counts;
    slot_counts.reserve(templates.size());
    for (const LineTemplate& line : templates) slot_counts.push_back(line.slots.size());
    Bases bases;
    const uint64_t* numbers = cutter_.numbers();
    for (size_t first = 0; first < lines.size(); first += stride) {
      const std::span<const uint32_t> stretch =
          std::span(lines).subspan(first, std::min(stride, lines.size() - first));
      const size_t sampled = std::min(kStretchLines, stretch.size());
      for (const uint32_t line : stretch.first(sampled)) {
        for (const Slot& slot : templates[line].slots)
          CountBits(slot, *numbers++, bases, bits[slot.column]);
      }
      for (const uint32_t line : stretch.subspan(sampled)) numbers += slot_counts[line];
    }
    std::vector<Base> chosen;
    chosen.reserve(bits.size());
    for (const auto& by_base : bits)
      chosen.push_back(static_cast<Base>(std::ranges::min_element(by_base) - by_base.begin()));
    return chosen;
  }

  // False if a number has too many digits once it is scaled.
  FABSCOPE_VECTOR_CLONES bool AppendColumns(const std::vector<Base>& chosen, std::string& out) {
    const std::vector<size_t> sizes = cutter_.list().ColumnSizes(cutter_.lines());
    const auto codes = std::make_unique_for_overwrite<uint64_t[]>(cutter_.number_count());
    std::array<uint64_t*, kMostColumns> ends = {codes.get()};
    for (size_t column = 1; column < sizes.size(); ++column)
      ends[column] = ends[column - 1] + sizes[column - 1];
    Bases bases;
    const uint64_t* numbers = cutter_.numbers();
    const LineTemplate* const templates = cutter_.list().templates().data();
    for (const uint32_t line : cutter_.lines()) {
      for (const Slot& slot : templates[line].slots) {
        uint64_t number = *numbers++;
        if (const size_t zeros = slot.scale - slot.decimals; zeros > 0) {
          if (number >= kPowersOfTen[kMostDigits - zeros]) return false;
          number *= kPowersOfTen[zeros];
        }
        *ends[slot.column]++ = number - bases.At(slot.base_cell);
        bases.Remember(slot, number);
      }
    }
    for (size_t column = 0; column < sizes.size(); ++column) {
      const std::span<uint64_t> differences(ends[column] - sizes[column], ends[column]);
      if (chosen[column] != kNothing) {
        for (uint64_t& difference : differences) difference = ToZigZag(difference);
      }
      out += static_cast<char>(chosen[column]);
      // The first has no base yet, and would add planes for itself alone.
      AppendLittleEndian(std::exchange(differences.front(), 0), 8, out);
      AppendPlanes(differences, out);
    }
    return true;
  }

  std::string_view text_;
  LineCutter cutter_;
};

}  // namespace
}  // namespace columns

std::optional<std::string> EncodeColumns(std::string_view text) {
  if (text.size() > UINT32_MAX || text.find(columns::kNumberMark) != std::string_view::npos)
    return std::nullopt;
  return columns::Encoder(text).Encode();
}

}  // namespace fabscope
