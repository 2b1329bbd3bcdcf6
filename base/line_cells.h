// Prints the usual lines of a table with vector instructions. It first turns the numbers of many
// lines into cells of eight digits, a field at a time. One shuffle then makes two cells of a line
// into their text.
#pragma once

#include <deque>

#include "base/line_table.h"

namespace fabscope::columns {

// Only for a processor of which HasAvx2().
class LineCells {
 public:
  // Printing may write so far past a line's end.
  static constexpr size_t kOverrun = 32;

  // `table` must outlive this.
  explicit LineCells(LineTable& table);

  // Prints lines from `line` on, notes their starts, and moves `line` and `size` past them. It
  // stops at a line that it cannot print, or once the text is longer than `max_size`.
  void Print(size_t& line, char* text, size_t& size, size_t max_size);

 private:
  // So many lines' cells stay in the nearest cache.
  static constexpr size_t kLines = 128;
  static constexpr size_t kDigits = 8;

  // Where a cell's numbers come from.
  struct Source {
    enum Part : uint8_t { kAll, kBeforePoint, kAfterPoint };

    friend bool operator==(const Source&, const Source&) = default;

    size_t field = 0;
    Part part = kAll;
  };

  // Two cells of each line.
  struct Pair {
    std::array<std::array<uint64_t, 2>, kLines> digits;
    // Their counts of leading zeros, the first times kDigits.
    std::array<uint64_t, kLines> zeros;
  };

  // Makes a pair with certain zeros into text: each byte is the sum of a digit and of `text`.
  struct alignas(kOverrun) Shuffle {
    std::array<uint8_t, kOverrun> digits{};
    std::array<char, kOverrun> text{};
    size_t size = 0;
  };

  // The part of a template that one pair fills.
  struct Step {
    const Pair* pair = nullptr;
    // By the pair's zeros. Each is made when a line first needs it.
    std::array<const Shuffle*, kDigits * kDigits> shuffles{};
    // With the byte 0 for the first cell and kNumberMark for the second.
    std::string text;
  };

  void ChooseSources(std::span<const uint32_t> sample);
  // Empty if the template has a number that no cell holds.
  std::vector<Step> StepsOf(const LineTemplate& line) const;
  const Shuffle* MakeShuffle(const Step& step, size_t zeros);
  // Of kLines lines. They may be in `room`.
  const uint64_t* NumbersOf(const Source& source, size_t first_line,
                            std::array<uint64_t, kLines>& room) const;
  // False if a number may have too many digits.
  bool FillPairs(size_t first_line);

  LineTable& table_;
  std::vector<Source> sources_;
  std::vector<Pair> pairs_;
  size_t first_line_ = SIZE_MAX;
  bool are_filled_ = false;
  // By template.
  std::vector<std::vector<Step>> steps_;
  std::deque<Shuffle> shuffles_;
};

}  // namespace fabscope::columns
