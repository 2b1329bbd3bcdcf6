// Exact percentiles of any number of durations, in little memory and at most two passes.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include <absl/container/flat_hash_map.h>

namespace fabscope {

// The first pass keeps few durations whole and many as a histogram. The second counts the distinct
// values of only the three bins that hold an answer.
class Percentiles {
 public:
  static constexpr std::array<int, 3> kPercents = {50, 95, 99};

  // If it `keeps_all` durations, at 8 bytes each, it makes the second pass by itself.
  explicit Percentiles(bool keeps_all) : keeps_all_(keeps_all) {}

  // `duration` is not negative.
  void Add(int64_t duration) {
    few_.push_back(duration);
    if (few_.size() == (keeps_all_ ? kKeptAtOnce : kMaxFew)) SetFewAside();
  }

  // Ends the first pass. If true, every duration must now be given to AddAgain.
  bool NeedsSecondPass();

  void AddAgain(int64_t duration) {
    if (second_ == nullptr) return;
    const size_t bin = BinOf(duration);
    const auto& wanted = second_->bins;
    if (bin == wanted[0] || bin == wanted[1] || bin == wanted[2]) ++second_->counts[duration];
  }

  // By nearest rank: each is the least duration that so many percent do not exceed.
  std::array<int64_t, 3> Finish();

 private:
  // The bins of hundreds of names do not fit the nearest cache, so they are filled in batches.
  static constexpr size_t kMaxFew = 512;
  // Those that are kept go into their bins only at the end, so smaller batches will do.
  static constexpr size_t kKeptAtOnce = 128;

  struct SecondPass {
    std::array<size_t, 3> bins;
    // Within the bin, from 1.
    std::array<int64_t, 3> ranks;
    absl::flat_hash_map<int64_t, int64_t> counts;
  };

  // The exponent and first six bits of the mantissa: 64 bins to each doubling.
  static size_t BinOf(int64_t duration) {
    return std::bit_cast<uint64_t>(static_cast<double>(duration + 1)) >> 46;
  }

  void SetFewAside();
  void AddToBins(const std::vector<int64_t>& durations);
  uint32_t& WidenFor(int64_t duration);

  bool keeps_all_;
  std::vector<int64_t> few_;
  std::vector<std::vector<int64_t>> kept_;
  std::vector<uint32_t> bins_;
  size_t first_bin_ = 0;
  std::unique_ptr<SecondPass> second_;
};

}  // namespace fabscope
