#include "server/analysis/history/shifts.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>

#include "server/analysis/history/statistics.h"

namespace fabscope::history {
namespace {

using Values = std::span<const double>;

constexpr size_t kShortestLevel = 4;
constexpr size_t kMedianWindow = 7;
constexpr double kOutlierSigmas = 4;
constexpr double kSharpSigmas = 8;
// The square of t must pass these multiples of the logarithms of the length and the count of
// series.
constexpr double kBarPerLogLength = 5;
constexpr double kBarPerLogSeries = 4;
constexpr double kMostChance = 0.01;
// Of the level.
constexpr double kLeastShift = 0.001;
// Of the greatest value. It stands in for the noise of a series that has none.
constexpr double kRounding = 1e-7;

// From the differences between neighbours, of which a shift spoils only one.
double NoiseOf(Values values) {
  std::vector<double> steps;
  for (size_t i = 1; i < values.size(); ++i) steps.push_back(std::abs(values[i] - values[i - 1]));
  // The divisors are these quantiles for normal noise. A coarse figure often repeats itself.
  const double median = Quantile(steps, 0.5);
  return std::max(median > kRounding ? median / 0.954 : Quantile(steps, 0.9) / 2.326, kRounding);
}

std::vector<double> WithoutOutliers(Values values, double noise) {
  std::vector<double> kept(values.begin(), values.end());
  const size_t width = std::min(kMedianWindow, values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t first = std::min(i - std::min(i, width / 2), values.size() - width);
    const Values near = values.subspan(first, width);
    const double median = Median({near.begin(), near.end()});
    if (std::abs(values[i] - median) > kOutlierSigmas * noise) kept[i] = median;
  }
  return kept;
}

// The bounds of the levels, from 0 to the end, that give the least sum of squares plus a penalty
// for each: optimal partitioning, which drops starts that can no longer win (PELT).
std::vector<size_t> Partition(Values values, double penalty) {
  struct Start {
    size_t index = 0;
    double cost_before = 0;
    double mean = 0;
    double squares = 0;
    // It lost to a start that is not old enough to be used until then.
    size_t last_end = SIZE_MAX;
  };
  std::vector<Start> starts = {{}};
  std::vector<size_t> best_start(values.size() + 1);
  for (size_t end = 1; end <= values.size(); ++end) {
    double least = HUGE_VAL;
    for (Start& start : starts) {
      const double deviation = values[end - 1] - start.mean;
      start.mean += deviation / static_cast<double>(end - start.index);
      start.squares += deviation * (values[end - 1] - start.mean);
      if (end - start.index < kShortestLevel || start.cost_before + start.squares >= least)
        continue;
      least = start.cost_before + start.squares;
      best_start[end] = start.index;
    }
    if (least == HUGE_VAL) continue;
    for (Start& start : starts) {
      if (start.cost_before + start.squares > least + penalty)
        start.last_end = std::min(start.last_end, end + kShortestLevel);
    }
    std::erase_if(starts, [&](const Start& start) { return start.last_end <= end; });
    starts.push_back({end, least + penalty});
  }
  std::vector<size_t> bounds = {values.size()};
  while (bounds.back() > 0) bounds.push_back(best_start[bounds.back()]);
  std::ranges::reverse(bounds);
  return bounds;
}

// Compares two levels by their own noise, which a greater shift elsewhere does not touch.
LevelShift Compare(Values all, size_t first, size_t index, size_t end) {
  const Values before = all.subspan(first, index - first);
  const Values after = all.subspan(index, end - index);
  LevelShift shift{index, after.size(), Mean(before), Mean(after)};
  const auto residual = [&](size_t i) { return all[i] - (i < index ? shift.before : shift.after); };
  const double squares = SumOfSquares(before) + SumOfSquares(after);
  double products = 0;
  for (size_t i = first + 1; i < end; ++i) products += residual(i) * residual(i - 1);
  // Values that drift together say less than as many independent ones.
  const double correlation = squares > 0 ? std::clamp(products / squares, 0.0, 0.95) : 0;
  const auto freedom = static_cast<double>(end - first - 2);
  const double variance = std::max(squares / freedom, kRounding * kRounding);
  // A cluster of outliers scatters more than a true level does.
  const auto variance_of_mean = [&](Values level) {
    const auto count = static_cast<double>(level.size());
    return std::max(variance, SumOfSquares(level) / (count - 1)) / count;
  };
  const double difference = shift.after - shift.before;
  shift.sigmas = std::abs(difference) / std::sqrt(variance);
  const double t_squared = difference * difference * (1 - correlation) / (1 + correlation) /
                           (variance_of_mean(before) + variance_of_mean(after));
  const auto length = static_cast<double>(all.size());
  shift.surplus = t_squared - kBarPerLogLength * std::log(length);
  shift.chance = std::min(2 * length * UpperTail(std::sqrt(t_squared), freedom), 1.0);
  return shift;
}

bool Holds(const LevelShift& shift) {
  return shift.surplus > 0 && shift.chance <= kMostChance &&
         std::abs(shift.after - shift.before) >= kLeastShift * std::abs(shift.before);
}

// Joins the levels at the weakest shift that does not hold, until all do.
std::vector<LevelShift> Prune(Values values, std::vector<size_t> bounds) {
  const auto compare = [&](size_t i) {
    return Compare(values, bounds[i], bounds[i + 1], bounds[i + 2]);
  };
  std::vector<LevelShift> shifts;
  for (size_t i = 0; i + 2 < bounds.size(); ++i) shifts.push_back(compare(i));
  while (!shifts.empty()) {
    const auto weakest = std::ranges::min_element(
        shifts, {}, [](const LevelShift& shift) { return std::pair(Holds(shift), shift.surplus); });
    if (Holds(*weakest)) break;
    const size_t i = weakest - shifts.begin();
    bounds.erase(bounds.begin() + (weakest - shifts.begin()) + 1);
    shifts.erase(weakest);
    if (i > 0) shifts[i - 1] = compare(i - 1);
    if (i < shifts.size()) shifts[i] = compare(i);
  }
  return shifts;
}

// An outlier beside a step can outvote a good value in the median, so the raw values give the
// place.
size_t RefinedIndex(Values raw, const LevelShift& shift, size_t first, size_t end, double noise) {
  constexpr size_t kReach = kMedianWindow / 2;
  const size_t low = std::max(shift.index - kReach, first + 2);
  const size_t high = std::min(shift.index + kReach, end - 2);
  const double most = std::max(kOutlierSigmas * noise, std::abs(shift.after - shift.before) / 2);
  const auto cost = [&](size_t index) {
    double sum = 0;
    for (size_t i = low; i < high; ++i)
      sum +=
          std::pow(std::min(std::abs(raw[i] - (i < index ? shift.before : shift.after)), most), 2);
    return sum;
  };
  size_t best = shift.index;
  for (size_t index = low; index <= high; ++index) {
    if (cost(index) < cost(best)) best = index;
  }
  return best;
}

// A sharp jump need not wait for a level of full length: two or three values that agree will do.
std::optional<LevelShift> JumpAtEnd(Values raw, Values cleaned, size_t level_start, double noise) {
  for (size_t count = kShortestLevel - 1; count >= 2; --count) {
    if (raw.size() < level_start + kShortestLevel + count) continue;
    const size_t index = raw.size() - count;
    std::vector<double> values(cleaned.begin(), cleaned.end());
    std::ranges::copy(raw.last(count), values.begin() + static_cast<ptrdiff_t>(index));
    const LevelShift jump = Compare(values, level_start, index, values.size());
    const double size = std::abs(jump.after - jump.before);
    const auto [low, high] = std::ranges::minmax(raw.last(count));
    if (Holds(jump) && jump.sigmas >= kSharpSigmas && size >= kSharpSigmas * noise &&
        high - low <= size / 2)
      return jump;
  }
  return std::nullopt;
}

// The same for a test's first few values, before a level that lasts until `level_end`. Otherwise a
// regression in its first week would make the good runs look like outliers.
std::optional<LevelShift> JumpAtStart(Values raw, Values cleaned, size_t level_end, double noise) {
  const std::vector<double> raw_backwards(raw.rbegin(), raw.rend());
  const std::vector<double> cleaned_backwards(cleaned.rbegin(), cleaned.rend());
  std::optional<LevelShift> jump =
      JumpAtEnd(raw_backwards, cleaned_backwards, raw.size() - level_end, noise);
  if (!jump) return std::nullopt;
  jump->index = raw.size() - jump->index;
  std::swap(jump->before, jump->after);
  return jump;
}

}  // namespace

bool LevelShift::StandsOutAmong(size_t series) const {
  // Among many series, some has two outliers in a row.
  constexpr size_t kFewSeries = 5;
  if (length < 3 && series > kFewSeries) return false;
  const auto count = static_cast<double>(series);
  return surplus > kBarPerLogSeries * std::log(count) && chance * count <= kMostChance;
}

size_t LevelShift::uncertainty() const { return sigmas >= kSharpSigmas ? 0 : 2; }

std::vector<LevelShift> FindShifts(std::vector<double> values) {
  double scale = 0;
  for (const double value : values) scale = std::max(scale, std::abs(value));
  if (values.size() < kLeastPoints || scale == 0) return {};
  for (double& value : values) value /= scale;
  const double noise = NoiseOf(values);
  const std::vector<double> cleaned = WithoutOutliers(values, noise);
  const double penalty = 2 * noise * noise * std::log(static_cast<double>(values.size()));
  std::vector<LevelShift> shifts = Prune(cleaned, Partition(cleaned, penalty));
  for (size_t i = 0; i < shifts.size(); ++i) {
    shifts[i].index = RefinedIndex(values, shifts[i], i == 0 ? 0 : shifts[i - 1].index,
                                   shifts[i].index + shifts[i].length, noise);
  }
  const size_t last_level = shifts.empty() ? 0 : shifts.back().index;
  if (const auto jump = JumpAtEnd(values, cleaned, last_level, noise)) shifts.push_back(*jump);
  const size_t first_level_end = shifts.empty() ? values.size() : shifts.front().index;
  if (const auto jump = JumpAtStart(values, cleaned, first_level_end, noise))
    shifts.insert(shifts.begin(), *jump);
  for (LevelShift& shift : shifts) {
    shift.before *= scale;
    shift.after *= scale;
  }
  return shifts;
}

}  // namespace fabscope::history
