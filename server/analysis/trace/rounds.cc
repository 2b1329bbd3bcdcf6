#include "server/analysis/trace/rounds.h"

#include <algorithm>

namespace fabscope {

std::vector<int64_t> Differences(const std::vector<int64_t>& starts, size_t step) {
  std::vector<int64_t> differences;
  for (size_t i = step; i < starts.size(); ++i) differences.push_back(starts[i] - starts[i - step]);
  return differences;
}

size_t RoundLength(const std::vector<int64_t>& starts) {
  constexpr size_t kLongestRound = 64;
  constexpr std::ptrdiff_t kSample = 2000;
  // The end of the trace is the likeliest to be steady.
  const std::vector<int64_t> periods =
      Differences({starts.end() - std::min(std::ssize(starts), kSample), starts.end()}, 1);
  const double tolerance = MiddleOf(periods).value_or(0) / 10;
  // Of ten periods, nine must be like the one a round before, over at least three rounds.
  const auto repeats_after = [&](size_t length, size_t from) {
    size_t alike = 0;
    for (size_t i = from + length; i < periods.size(); ++i)
      alike += static_cast<double>(std::abs(periods[i] - periods[i - length])) <= tolerance ? 1 : 0;
    const size_t compared = periods.size() - from - length;
    // One odd period differs from both its neighbours, and is no pattern.
    return 10 * alike >= 9 * compared || (length == 1 && compared > 4 && alike + 2 >= compared);
  };
  for (const size_t from : {size_t{0}, periods.size() / 2}) {
    for (size_t length = 1; length <= kLongestRound && 3 * length <= periods.size() - from;
         ++length) {
      if (repeats_after(length, from)) return length;
    }
  }
  return 1;
}

std::vector<int64_t> BoundsBetweenKinds(const std::vector<KernelCall>& calls) {
  constexpr size_t kLeastCalls = 3;
  std::vector<int64_t> times;
  times.reserve(calls.size());
  for (const KernelCall& call : calls) times.push_back(call.end - call.start);
  std::ranges::sort(times);
  std::vector<int64_t> bounds;
  size_t first_of_kind = 0;
  for (size_t i = 1; i + kLeastCalls <= times.size(); ++i) {
    if (2 * times[i] < 3 * times[i - 1] || i - first_of_kind < kLeastCalls) continue;
    bounds.push_back(times[i]);
    first_of_kind = i;
  }
  if (bounds.size() >= kMostKindsOfCall) bounds.clear();
  return bounds;
}

}  // namespace fabscope
