// Takes the numbers out of lines with vector instructions, several times as fast as byte by byte.
//
// A layout is a template together with the length of each of its numbers. A piece has few, and a
// line's is found by where its digits are.
#pragma once

#include <vector>

#include "base/line_table.h"

namespace fabscope::columns {

// Only for a processor of which HasAvx2().
class LineLayouts {
 public:
  // Matching may read so far past a line's start.
  static constexpr size_t kBytesRead = 80;

  // `line` has that template, whose id is `id`. Lines or numbers that are too long are not learnt.
  void Learn(std::string_view line, const LineTemplate& its_template, uint32_t id);

  // Fills the table's rows from `line_count` on with some lines from `at` on, and raises the count.
  // Returns the line after them, which is `at` itself if that has no known layout.
  const char* Match(const char* at, const char* end, LineTable& table, size_t& line_count) const;

 private:
  static constexpr size_t kLineBytes = 64;
  static constexpr size_t kFields = 8;
  static constexpr size_t kLinesAtOnce = 128;
  static constexpr size_t kNumberBytes = 16;
  static constexpr size_t kPlaces = 4096;
  // Layouts with their digits in the same places take neighbouring ones.
  static constexpr size_t kMostProbes = 6;

  struct alignas(32) Layout {
    // Each byte of a line lies from its lowest to so much above that.
    std::array<uint8_t, kLineBytes> lowest{};
    std::array<uint8_t, kLineBytes> leeway{};
    // For each field: which of the bytes from its start are its number's digits, the last one last.
    std::array<std::array<uint8_t, kNumberBytes>, kFields> shuffles{};
    std::array<uint8_t, kFields> starts{};
    uint32_t id = 0;
  };

  // A line whose layout is known.
  struct Matched {
    const char* start;
    const Layout* layout;
  };

  // Returns how many of `lines` it has filled, and moves `first` past them.
  size_t FindLayouts(const char*& first, const char* end, std::span<Matched> lines) const;
  // Those of four fields. `line` is the row of the first of `lines`.
  static void TakeNumbers(std::span<const Matched> lines, size_t first_field, LineTable& table,
                          size_t line);

  std::vector<Layout> layouts_;
  // By the hash of where the digits are: 1 + the index of a layout, or 0.
  std::array<uint16_t, kPlaces + kMostProbes> places_{};
};

}  // namespace fabscope::columns
