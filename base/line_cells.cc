#include "base/line_cells.h"

#include <algorithm>
#include <utility>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace fabscope::columns {
namespace {

// Those of the vendor's times.
constexpr size_t kDecimalsOfTime = 6;

}  // namespace

LineCells::LineCells(LineTable& table) : table_(table), steps_(table.list.templates().size()) {
  constexpr size_t kSampledLines = 500;
  std::vector<uint32_t> sample;
  for (size_t line = 0; line < table.lines.size(); line += table.lines.size() / kSampledLines | 1)
    sample.push_back(table.lines[line]);
  ChooseSources(sample);
  if (sources_.size() % 2 != 0) sources_.push_back(sources_.back());
  pairs_.resize(sources_.size() / 2);
  std::ranges::sort(sample);
  sample.erase(std::unique(sample.begin(), sample.end()), sample.end());
  for (const uint32_t id : sample) steps_[id] = StepsOf(table.list.templates()[id]);
}

// A field is taken for whole numbers or for times, as most of its lines have it.
void LineCells::ChooseSources(std::span<const uint32_t> sample) {
  std::array<size_t, kMostFields> wholes{};
  std::array<size_t, kMostFields> times{};
  for (const uint32_t id : sample) {
    for (const Slot& slot : table_.list.templates()[id].slots) {
      if (slot.decimals == 0) ++wholes[slot.field];
      if (slot.decimals == kDecimalsOfTime) ++times[slot.field];
    }
  }
  for (size_t field = 0; field < kMostFields; ++field) {
    // To fill cells for a few lines takes longer than to print those number by number.
    if (32 * std::max(wholes[field], times[field]) < sample.size()) continue;
    if (wholes[field] >= times[field]) {
      sources_.push_back({field, Source::kAll});
    } else {
      sources_.push_back({field, Source::kBeforePoint});
      sources_.push_back({field, Source::kAfterPoint});
    }
  }
}

std::vector<LineCells::Step> LineCells::StepsOf(const LineTemplate& line) const {
  if (pairs_.empty() || line.text.find('\0') != std::string_view::npos) return {};
  std::vector<Step> steps;
  // The most bytes that the last step gives.
  size_t size = 0;
  const auto add = [&](const Pair* pair, char byte, size_t most_bytes) {
    if (steps.empty() || steps.back().pair != pair || size + most_bytes > kOverrun) {
      steps.push_back({.pair = pair});
      size = 0;
    }
    steps.back().text += byte;
    size += most_bytes;
  };
  const auto add_text = [&](std::string_view text) {
    for (const char byte : text) add(steps.empty() ? pairs_.data() : steps.back().pair, byte, 1);
  };
  const auto add_cell = [&](const Source& source) {
    const size_t cell = std::ranges::find(sources_, source) - sources_.begin();
    if (cell < sources_.size()) add(&pairs_[cell / 2], static_cast<char>(cell % 2), kDigits);
    return cell < sources_.size();
  };
  for (const Slot& slot : line.slots) {
    const bool is_time = slot.decimals == kDecimalsOfTime;
    if (slot.decimals != table_.list.columns()[slot.column].scale ||
        (slot.decimals > 0 && !is_time))
      return {};
    add_text(slot.lead);
    if (!add_cell({slot.field, is_time ? Source::kBeforePoint : Source::kAll})) return {};
    if (!is_time) continue;
    add_text(".");
    add_cell({slot.field, Source::kAfterPoint});
  }
  add_text(line.tail);
  return steps;
}

const LineCells::Shuffle* LineCells::MakeShuffle(const Step& step, size_t zeros) {
  constexpr uint8_t kNoDigit = 0x80;
  Shuffle& shuffle = shuffles_.emplace_back();
  shuffle.digits.fill(kNoDigit);
  for (const char byte : step.text) {
    if (byte != 0 && byte != kNumberMark) {
      shuffle.text[shuffle.size++] = byte;
      continue;
    }
    const bool is_first = byte == 0;
    for (size_t digit = is_first ? zeros / kDigits : zeros % kDigits; digit < kDigits; ++digit) {
      shuffle.digits[shuffle.size] = static_cast<uint8_t>(is_first ? digit : kDigits + digit);
      shuffle.text[shuffle.size++] = '0';
    }
  }
  return &shuffle;
}

const uint64_t* LineCells::NumbersOf(const Source& source, size_t first_line,
                                     std::array<uint64_t, kLines>& room) const {
  constexpr uint64_t kOne = kPowersOfTen[kDecimalsOfTime];
  const std::span<const uint64_t> numbers(&table_.numbers[source.field][first_line], kLines);
  if (source.part == Source::kAll) return numbers.data();
  if (source.part == Source::kBeforePoint) {
    std::ranges::transform(numbers, room.begin(), [](uint64_t time) { return time / kOne; });
  } else {
    std::ranges::transform(numbers, room.begin(), [](uint64_t time) { return time % kOne; });
  }
  return room.data();
}

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics): other processors print number by number.
namespace {

// Of four numbers below 10^8: one digit in each byte, the first lowest. It halves the digits three
// times, and each division is a multiplication and a shift.
[[gnu::target("avx2"), gnu::always_inline]] inline __m256i DigitsOfFour(__m256i eights) {
  const __m256i high_fours =
      _mm256_srli_epi64(_mm256_mul_epu32(eights, _mm256_set1_epi64x(3'518'437'209)), 45);
  const __m256i low_fours =
      _mm256_sub_epi64(eights, _mm256_mul_epu32(high_fours, _mm256_set1_epi64x(10'000)));
  const __m256i fours = _mm256_or_si256(high_fours, _mm256_slli_epi64(low_fours, 32));

  const __m256i high_twos =
      _mm256_srli_epi16(_mm256_mulhi_epu16(fours, _mm256_set1_epi16(5243)), 3);
  const __m256i low_twos =
      _mm256_sub_epi16(fours, _mm256_madd_epi16(high_twos, _mm256_set1_epi16(100)));
  const __m256i twos = _mm256_or_si256(high_twos, _mm256_slli_epi32(low_twos, 16));

  const __m256i tens = _mm256_mulhi_epu16(twos, _mm256_set1_epi16(6554));
  const __m256i ones = _mm256_sub_epi16(twos, _mm256_maddubs_epi16(tens, _mm256_set1_epi8(10)));
  return _mm256_or_si256(tens, _mm256_slli_epi16(ones, 8));
}

// How many bytes of each number come before the first that is not 0. None is above 127.
[[gnu::target("avx2"), gnu::always_inline]] inline __m256i LeadingZerosOfFour(__m256i digits) {
  const __m256i lower_bits =
      _mm256_andnot_si256(digits, _mm256_sub_epi64(digits, _mm256_set1_epi64x(1)));
  const __m256i one_each = _mm256_and_si256(_mm256_srli_epi64(lower_bits, 7), _mm256_set1_epi8(1));
  return _mm256_sad_epu8(one_each, _mm256_setzero_si256());
}

[[gnu::target("avx2"), gnu::always_inline]] inline __m256i LoadVector(const void* bytes) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(bytes));
}

[[gnu::target("avx2"), gnu::always_inline]] inline void StoreVector(__m256i vector, void* bytes) {
  _mm256_storeu_si256(static_cast<__m256i*>(bytes), vector);
}

}  // namespace

[[gnu::target("avx2")]] bool LineCells::FillPairs(size_t first_line) {
  std::array<std::array<uint64_t, kLines>, 2> rooms;
  for (size_t pair = 0; pair < pairs_.size(); ++pair) {
    const Source& first_source = sources_[2 * pair];
    const Source& second_source = sources_[2 * pair + 1];
    const uint64_t* const firsts = NumbersOf(first_source, first_line, rooms[0]);
    const uint64_t* const seconds = NumbersOf(second_source, first_line, rooms[1]);
    uint64_t all_bits = 0;
    for (size_t i = 0; i < kLines; ++i) all_bits |= firsts[i] | seconds[i];
    if (all_bits >= kPowersOfTen[kDigits]) return false;

    // A bit in the first digit that is printed even if it is 0.
    const auto kept_digit = [](const Source& source) {
      return int64_t{1} << 8 * (kDigits -
                                (source.part == Source::kAfterPoint ? kDecimalsOfTime : 1));
    };
    const __m256i first_kept = _mm256_set1_epi64x(kept_digit(first_source));
    const __m256i second_kept = _mm256_set1_epi64x(kept_digit(second_source));
    Pair& cells = pairs_[pair];
    for (size_t i = 0; i < kLines; i += 4) {
      const __m256i first = DigitsOfFour(LoadVector(firsts + i));
      const __m256i second = DigitsOfFour(LoadVector(seconds + i));
      const __m256i even = _mm256_unpacklo_epi64(first, second);
      const __m256i odd = _mm256_unpackhi_epi64(first, second);
      StoreVector(_mm256_permute2x128_si256(even, odd, 0x20), &cells.digits[i]);
      StoreVector(_mm256_permute2x128_si256(even, odd, 0x31), &cells.digits[i + 2]);
      const __m256i first_zeros = LeadingZerosOfFour(_mm256_or_si256(first, first_kept));
      const __m256i second_zeros = LeadingZerosOfFour(_mm256_or_si256(second, second_kept));
      StoreVector(_mm256_or_si256(_mm256_slli_epi64(first_zeros, 3), second_zeros),
                  &cells.zeros[i]);
    }
  }
  return true;
}

[[gnu::target("avx2")]] void LineCells::Print(size_t& line, char* text, size_t& size,
                                              size_t max_size) {
  const std::span<const uint32_t> ids = table_.lines;
  uint32_t* const line_starts = table_.line_starts.data();
  std::vector<Step>* const steps = steps_.data();
  for (size_t first = line - line % kLines; first + kLines <= ids.size(); first += kLines) {
    if (std::exchange(first_line_, first) != first) are_filled_ = FillPairs(first);
    if (!are_filled_) return;
    // The text could be anything to the compiler, so these are kept apart from it.
    size_t index = line - first;
    size_t printed = size;
    for (; index < kLines && printed <= max_size && !steps[ids[first + index]].empty(); ++index) {
      line_starts[first + index] = static_cast<uint32_t>(printed);
      for (Step& step : steps[ids[first + index]]) {
        const size_t zeros = step.pair->zeros[index];
        const Shuffle* shuffle = step.shuffles[zeros];
        if (shuffle == nullptr) [[unlikely]]
          shuffle = step.shuffles[zeros] = MakeShuffle(step, zeros);
        const __m256i both = _mm256_broadcastsi128_si256(
            _mm_loadu_si128(reinterpret_cast<const __m128i*>(&step.pair->digits[index])));
        const __m256i digits = _mm256_shuffle_epi8(both, LoadVector(&shuffle->digits));
        const size_t at = std::exchange(printed, printed + shuffle->size);
        StoreVector(_mm256_add_epi8(digits, LoadVector(&shuffle->text)), text + at);
      }
    }
    line = first + index;
    size = printed;
    if (index < kLines) return;
  }
}
// NOLINTEND(portability-simd-intrinsics)
#else
void LineCells::Print(size_t& /*line*/, char* /*text*/, size_t& /*size*/, size_t /*max_size*/) {}
#endif

}  // namespace fabscope::columns
