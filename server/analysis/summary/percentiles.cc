#include "server/analysis/summary/percentiles.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace fabscope {
namespace {

int64_t NearestRank(int64_t count, int percent) { return (count * percent + 99) / 100; }

}  // namespace

void Percentiles::SetFewAside() {
  keeps_all_ ? kept_.push_back(few_) : AddToBins(few_);
  few_.clear();
}

void Percentiles::AddToBins(const std::vector<int64_t>& durations) {
  if (bins_.empty()) first_bin_ = BinOf(durations.front());
  for (const int64_t duration : durations) {
    const size_t index = BinOf(duration) - first_bin_;
    ++(index < bins_.size() ? bins_[index] : WidenFor(duration));
  }
}

uint32_t& Percentiles::WidenFor(int64_t duration) {
  const size_t bin = BinOf(duration);
  if (bin < first_bin_) {
    bins_.insert(bins_.begin(), first_bin_ - bin, 0);
    first_bin_ = bin;
  }
  bins_.resize(std::max(bins_.size(), bin - first_bin_ + 1));
  return bins_[bin - first_bin_];
}

bool Percentiles::NeedsSecondPass() {
  if (bins_.empty() && kept_.empty()) return false;
  if (!few_.empty()) SetFewAside();
  few_.shrink_to_fit();
  for (const std::vector<int64_t>& batch : kept_) AddToBins(batch);
  const int64_t count = std::accumulate(bins_.begin(), bins_.end(), int64_t{0});
  second_ = std::make_unique<SecondPass>();
  for (size_t i = 0; i < kPercents.size(); ++i) {
    int64_t rank = NearestRank(count, kPercents[i]);
    size_t index = 0;
    while (rank > bins_[index]) rank -= bins_[index++];
    second_->bins[i] = first_bin_ + index;
    second_->ranks[i] = rank;
  }
  for (const std::vector<int64_t>& batch : std::exchange(kept_, {})) {
    for (const int64_t duration : batch) AddAgain(duration);
  }
  return !keeps_all_;
}

std::array<int64_t, 3> Percentiles::Finish() {
  std::array<int64_t, 3> answers{};
  if (second_ == nullptr) {
    std::ranges::sort(few_);
    for (size_t i = 0; i < answers.size() && !few_.empty(); ++i) {
      answers[i] = few_[NearestRank(std::ssize(few_), kPercents[i]) - 1];
    }
    return answers;
  }
  std::vector<std::pair<int64_t, int64_t>> counts(second_->counts.begin(), second_->counts.end());
  std::ranges::sort(counts);
  for (size_t i = 0; i < answers.size(); ++i) {
    int64_t rank = second_->ranks[i];
    for (const auto& [duration, count] : counts) {
      if (BinOf(duration) != second_->bins[i] || rank <= 0) continue;
      answers[i] = duration;
      rank -= count;
    }
  }
  return answers;
}

}  // namespace fabscope
