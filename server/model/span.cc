#include "server/model/span.h"

#include <algorithm>
#include <numeric>

namespace fabscope {

void SpanColumns::AddExtras(const Span& span) {
  if (!has_extras()) {
    for (size_t extra = kFlags; extra < kColumnCount; ++extra) columns_[extra].resize(size() - 1);
  }
  columns_[kFlags].push_back(span.flags);
  columns_[kDetail].push_back(span.detail);
  columns_[kAmount].push_back(span.amount);
  columns_[kAddress].push_back(span.address);
  columns_[kStartEvent].push_back(span.start_event);
  columns_[kEndEvent].push_back(span.end_event);
}

void SpanColumns::Sort() {
  const std::vector<int64_t>& starts = columns_[kStart];
  const std::vector<int64_t>& durations = columns_[kDuration];
  const auto before = [&](size_t a, size_t b) {
    return starts[a] != starts[b] ? starts[a] < starts[b] : durations[a] > durations[b];
  };
  size_t in_order = 1;
  while (in_order < size() && !before(in_order, in_order - 1)) ++in_order;
  if (in_order >= size()) return;

  std::vector<uint32_t> order(size());
  std::iota(order.begin(), order.end(), 0);
  // Spans arrive as they end, so most are only a few places off, which insertion mends fastest.
  size_t moves = 0;
  for (; in_order < size() && moves < 16 * size(); ++in_order) {
    size_t place = in_order;
    for (; place > 0 && before(in_order, order[place - 1]); --place)
      order[place] = order[place - 1];
    order[place] = static_cast<uint32_t>(in_order);
    moves += in_order - place;
  }
  if (in_order < size()) std::ranges::stable_sort(order, before);
  std::vector<int64_t> moved(size());
  for (std::vector<int64_t>& values : columns_) {
    if (values.empty()) continue;
    for (size_t i = 0; i < order.size(); ++i) moved[i] = values[order[i]];
    values.swap(moved);
  }
}

void SpanColumns::Clear() {
  for (std::vector<int64_t>& values : columns_) values.clear();
}

}  // namespace fabscope
