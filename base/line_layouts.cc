#include "base/line_layouts.h"

#include <algorithm>
#include <bit>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace fabscope::columns {
namespace {

bool IsDigit(char byte) { return byte >= '0' && byte <= '9'; }

// `others` has a bit for each byte of a line that is no digit, its end among them.
size_t HashOfLayout(uint64_t others) { return others * 0x9E3779B97F4A7C15 >> 52; }

}  // namespace

void LineLayouts::Learn(std::string_view line, const LineTemplate& its_template, uint32_t id) {
  constexpr uint8_t kGivesZero = 0x80;
  const std::vector<Slot>& slots = its_template.slots;
  if (line.size() > kLineBytes || (!slots.empty() && slots.back().field >= kFields)) return;
  uint64_t others = 0;
  for (size_t i = 0; i < line.size(); ++i) others |= uint64_t{!IsDigit(line[i])} << i;
  uint16_t* const first = &places_[HashOfLayout(others)];
  uint16_t* const place = std::find(first, first + kMostProbes, 0);
  if (place == first + kMostProbes) return;

  Layout layout{.id = id};
  std::ranges::copy(line, layout.lowest.begin());
  std::fill(layout.leeway.begin() + line.size(), layout.leeway.end(), UINT8_MAX);
  for (auto& shuffle : layout.shuffles) shuffle.fill(kGivesZero);
  size_t end = 0;
  for (const Slot& slot : slots) {
    const size_t start = end + slot.lead.size();
    for (end = start; !EndsField(line[end]);) ++end;
    if (end - start > kNumberBytes) return;
    auto digit = layout.shuffles[slot.field].rbegin();
    for (size_t at = end; at-- > start;) {
      if (line[at] == '.') continue;
      const bool may_be_zero = at > start || line[at + 1] == '.';
      layout.lowest[at] = may_be_zero ? '0' : '1';
      layout.leeway[at] = '9' - layout.lowest[at];
      *digit++ = static_cast<uint8_t>(at - start);
    }
    layout.starts[slot.field] = static_cast<uint8_t>(start);
  }
  layouts_.push_back(layout);
  *place = static_cast<uint16_t>(layouts_.size());
}

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics): other processors cut lines byte by byte.
namespace {

#define FABSCOPE_AVX2 [[gnu::target("avx2,bmi"), gnu::always_inline]] inline

FABSCOPE_AVX2 __m256i Load32(const void* bytes) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(bytes));
}

// The top bit of each of 64 bytes.
FABSCOPE_AVX2 uint64_t BitsOf(__m256i low, __m256i high) {
  return static_cast<uint32_t>(_mm256_movemask_epi8(low)) |
         uint64_t{static_cast<uint32_t>(_mm256_movemask_epi8(high))} << 32;
}

// Sets the top bit of each byte that is no digit.
FABSCOPE_AVX2 __m256i MarkOthers(__m256i bytes) {
  return _mm256_adds_epu8(_mm256_sub_epi8(bytes, _mm256_set1_epi8('0')),
                          _mm256_set1_epi8(128 - 10));
}

// 0 for each byte that lies in its range.
FABSCOPE_AVX2 __m256i Excess(__m256i bytes, const uint8_t* lowest, const uint8_t* leeway) {
  return _mm256_subs_epu8(_mm256_sub_epi8(bytes, Load32(lowest)), Load32(leeway));
}

// Two numbers, each as four groups of four digits.
FABSCOPE_AVX2 __m256i FoursOf(const char* first, const char* second, const void* shuffles) {
  const __m256i text = _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(second),
                                           reinterpret_cast<const __m128i*>(first));
  const __m256i digits =
      _mm256_shuffle_epi8(_mm256_sub_epi8(text, _mm256_set1_epi8('0')), Load32(shuffles));
  const __m256i twos = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(10 | 1 << 8));
  return _mm256_madd_epi16(twos, _mm256_set1_epi32(100 | 1 << 16));
}

// The first and third number, and then the second and fourth.
FABSCOPE_AVX2 __m256i FourNumbersOf(__m256i first_two, __m256i last_two) {
  const __m256i eights = _mm256_madd_epi16(_mm256_packus_epi32(first_two, last_two),
                                           _mm256_set1_epi32(10'000 | 1 << 16));
  return _mm256_add_epi64(_mm256_mul_epu32(eights, _mm256_set1_epi64x(100'000'000)),
                          _mm256_srli_epi64(eights, 32));
}

#undef FABSCOPE_AVX2

}  // namespace

[[gnu::target("avx2,bmi")]] size_t LineLayouts::FindLayouts(const char*& first, const char* end,
                                                            std::span<Matched> lines) const {
  const __m256i line_end = _mm256_set1_epi8('\n');
  const Layout* const layouts = layouts_.data();
  size_t count = 0;
  for (const char* at = first; at != end && count < lines.size(); first = at) {
    const __m256i low = Load32(at);
    const __m256i high = Load32(at + 32);
    const uint64_t ends =
        BitsOf(_mm256_cmpeq_epi8(low, line_end), _mm256_cmpeq_epi8(high, line_end));
    const uint64_t others = BitsOf(MarkOthers(low), MarkOthers(high)) & (ends ^ (ends - 1));
    const uint16_t* place = &places_[HashOfLayout(others)];
    const Layout* layout = nullptr;
    for (const uint16_t* const last = place + kMostProbes;; ++place) {
      if (place == last || *place == 0) return count;
      layout = &layouts[*place - 1];
      const __m256i excess =
          _mm256_or_si256(Excess(low, layout->lowest.data(), layout->leeway.data()),
                          Excess(high, &layout->lowest[32], &layout->leeway[32]));
      if (_mm256_testz_si256(excess, excess) != 0) break;
    }
    lines[count++] = {at, layout};
    at += std::countr_zero(ends) + 1;
  }
  return count;
}

[[gnu::target("avx2,bmi")]] void LineLayouts::TakeNumbers(std::span<const Matched> lines,
                                                          size_t first_field, LineTable& table,
                                                          size_t line) {
  // For the fields in which no template has a number.
  std::array<uint64_t, kLinesAtOnce> nowhere;
  std::array<uint64_t*, 4> fields{};
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::span<uint64_t> numbers = table.numbers[first_field + i];
    fields[i] = numbers.empty() ? nowhere.data() : &numbers[line];
  }
  for (size_t i = 0; i < lines.size(); ++i) {
    const auto [at, layout] = lines[i];
    const uint8_t* const starts = &layout->starts[first_field];
    const auto* const shuffles = &layout->shuffles[first_field];
    const __m256i numbers = FourNumbersOf(FoursOf(at + starts[0], at + starts[1], shuffles),
                                          FoursOf(at + starts[2], at + starts[3], shuffles + 2));
    fields[0][i] = _mm256_extract_epi64(numbers, 0);
    fields[2][i] = _mm256_extract_epi64(numbers, 1);
    fields[1][i] = _mm256_extract_epi64(numbers, 2);
    fields[3][i] = _mm256_extract_epi64(numbers, 3);
  }
}

// In several short loops, the processor works on more lines at a time than in one long one.
const char* LineLayouts::Match(const char* at, const char* end, LineTable& table,
                               size_t& line_count) const {
  std::array<Matched, kLinesAtOnce> room;
  const size_t most = std::min(room.size(), table.lines.size() - line_count);
  const std::span<const Matched> lines(room.data(), FindLayouts(at, end, {room.data(), most}));
  for (size_t field = 0; field < kFields && !lines.empty(); field += 4)
    TakeNumbers(lines, field, table, line_count);
  for (const Matched& line : lines) table.lines[line_count++] = line.layout->id;
  return at;
}
// NOLINTEND(portability-simd-intrinsics)
#else
const char* LineLayouts::Match(const char* at, const char* /*end*/, LineTable& /*table*/,
                               size_t& /*line_count*/) const {
  return at;
}
#endif

}  // namespace fabscope::columns
