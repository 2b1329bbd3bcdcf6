#include "server/model/name_ranges.h"

#include <algorithm>

namespace fabscope {
namespace {

constexpr size_t kMostNameRanges = 64;
// To look at more names than this would take longer than to read the chunk.
constexpr int64_t kWidestNameRange = 1 << 16;

}  // namespace

void SetNameRanges(const SpanColumns& spans, stored::v1::ChunkInfo& chunk) {
  const std::vector<int64_t>& names = spans.column(SpanColumns::kName);
  std::vector<int64_t> present;
  const auto [least, greatest] = std::ranges::minmax(names);
  if (greatest - least < std::ssize(names)) {
    std::vector<uint8_t> is_present(greatest - least + 1);
    for (const int64_t name : names) is_present[name - least] = 1;
    for (int64_t name = least; name <= greatest; ++name) {
      if (is_present[name - least] != 0) present.push_back(name);
    }
  } else {
    present = names;
    std::ranges::sort(present);
  }
  // Ranges end only at the widest gaps.
  std::vector<int64_t> steps(kMostNameRanges, 1);
  for (size_t i = 1; i < present.size(); ++i) steps.push_back(present[i] - present[i - 1]);
  std::ranges::nth_element(steps, steps.begin() + kMostNameRanges - 1, std::greater());
  const int64_t longest_step = steps[kMostNameRanges - 1];
  chunk.add_name_ranges(static_cast<int32_t>(least));
  for (size_t i = 1; i < present.size(); ++i) {
    if (present[i] - present[i - 1] <= longest_step) continue;
    chunk.add_name_ranges(static_cast<int32_t>(present[i - 1] + 1));
    chunk.add_name_ranges(static_cast<int32_t>(present[i]));
  }
  chunk.add_name_ranges(static_cast<int32_t>(greatest + 1));
}

bool MayHoldName(const stored::v1::ChunkInfo& chunk, const std::vector<bool>& names, bool wanted) {
  for (int i = 0; i + 1 < chunk.name_ranges_size(); i += 2) {
    const auto first = names.begin() + chunk.name_ranges(i);
    const auto last = names.begin() + chunk.name_ranges(i + 1);
    if (last - first > kWidestNameRange || std::find(first, last, wanted) != last) return true;
  }
  return chunk.name_ranges().empty();
}

}  // namespace fabscope
