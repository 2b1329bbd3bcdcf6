// Takes the numbers out of lines with vector instructions, several times as fast as byte by byte.
//
// A layout is a template together with the length of each of its numbers. A piece has few, and a
// line's is found by where its digits are.
#pragma once

#include <vector>

#include "base/line_templates.h"

namespace fabscope::columns {

class LineLayouts {
 public:
  // Matching may read so far past a line's start, and write so many numbers whatever it has.
  static constexpr size_t kBytesRead = 80;
  static constexpr size_t kMostNumbers = 8;

  // Whether this processor has the instructions. Call nothing else if not.
  static bool AreSupported();

  // `line` has that template, whose id is `id`. Lines or numbers that are too long are not learnt.
  void Learn(std::string_view line, const LineTemplate& its_template, uint32_t id);

  // Appends the template and the numbers of each line from `at` on. Returns the first line that has
  // no known layout, or `end`.
  const char* Match(const char* at, const char* end, std::vector<uint32_t>& ids,
                    uint64_t*& numbers) const;

 private:
  static constexpr size_t kLineBytes = 64;
  static constexpr size_t kNumberBytes = 16;
  static constexpr size_t kPlaces = 1024;
  // Layouts with their digits in the same places take neighbouring ones.
  static constexpr size_t kMostProbes = 6;

  struct alignas(32) Layout {
    // Each byte of a line lies from its lowest to so much above that.
    std::array<uint8_t, kLineBytes> lowest{};
    std::array<uint8_t, kLineBytes> leeway{};
    // For each number: which of the bytes from its start are its digits, the last one last.
    std::array<std::array<uint8_t, kNumberBytes>, kMostNumbers> shuffles{};
    std::array<uint8_t, kMostNumbers> starts{};
    uint32_t number_count = 0;
    uint32_t id = 0;
  };

  std::vector<Layout> layouts_;
  // By the hash of where the digits are: 1 + the index of a layout, or 0.
  std::array<uint16_t, kPlaces + kMostProbes> places_{};
};

}  // namespace fabscope::columns
