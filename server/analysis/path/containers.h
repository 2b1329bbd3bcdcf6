// Containers that keep a trace of millions of spans quick to link.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace fabscope::path {

// A place in one of a program's lists.
using Index = int32_t;
inline constexpr Index kNone = -1;

// A list of items for each owner, all in one block of memory.
template <typename Item>
class Lists {
 public:
  using Entries = std::vector<std::pair<Index, Item>>;

  Lists() = default;
  Lists(size_t owners, const Entries& entries) : ends_(owners + 1), items_(entries.size()) {
    for (const auto& [owner, item] : entries) ++ends_[owner + 1];
    std::exclusive_scan(ends_.begin() + 1, ends_.end(), ends_.begin() + 1, 0U);
    for (const auto& [owner, item] : entries) items_[ends_[owner + 1]++] = item;
  }

  std::span<const Item> operator[](Index owner) const {
    return {items_.data() + ends_[owner], items_.data() + ends_[owner + 1]};
  }
  bool empty() const { return items_.empty(); }

 private:
  std::vector<uint32_t> ends_;
  std::vector<Item> items_;
};

// Stable. What a trace gives is nearly in order, and then this takes linear time.
template <typename Item, typename KeyOf>
void SortNearlySorted(std::vector<Item>& items, KeyOf key_of) {
  size_t moves_left = 8 * items.size();
  for (size_t next = 1; next < items.size(); ++next) {
    for (size_t i = next;
         i > 0 && std::invoke(key_of, items[i]) < std::invoke(key_of, items[i - 1]); --i) {
      if (moves_left-- == 0) {
        std::ranges::stable_sort(items, {}, key_of);
        return;
      }
      std::swap(items[i], items[i - 1]);
    }
  }
}

// Finds indices by a key, such as a time. A search begins where the last ended, so one that follows
// the trace takes constant time.
class SortedIndex {
 public:
  struct Entry {
    int64_t key = 0;
    Index index = kNone;
  };

  explicit SortedIndex(std::vector<Entry> entries) : entries_(std::move(entries)) {
    SortNearlySorted(entries_, &Entry::key);
  }

  // Each gives kNone if there is no such entry.
  Index LastUpTo(int64_t key) {
    const size_t count = CountUpTo(key);
    return count == 0 ? kNone : entries_[count - 1].index;
  }
  Index FirstFrom(int64_t key) {
    const size_t count = CountUpTo(key - 1);
    return count == entries_.size() ? kNone : entries_[count].index;
  }
  Index Find(int64_t key) {
    const size_t count = CountUpTo(key);
    return count > 0 && entries_[count - 1].key == key ? entries_[count - 1].index : kNone;
  }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  size_t CountUpTo(int64_t key) {
    constexpr int kNearSteps = 8;
    for (int step = 0; step < kNearSteps; ++step) {
      if (position_ < entries_.size() && entries_[position_].key <= key) {
        ++position_;
      } else if (position_ > 0 && entries_[position_ - 1].key > key) {
        --position_;
      } else {
        return position_;
      }
    }
    position_ = std::ranges::upper_bound(entries_, key, {}, &Entry::key) - entries_.begin();
    return position_;
  }

  std::vector<Entry> entries_;
  size_t position_ = 0;
};

// The median of the first values that it is given, which is enough for what is typical.
class Typical {
 public:
  void Add(int64_t value) {
    if (values_.size() < kMostValues) values_.push_back(value);
    ++count_;
  }

  int64_t count() const { return count_; }
  int64_t Or(int64_t fallback) {
    if (values_.empty()) return fallback;
    const auto middle = values_.begin() + (std::ssize(values_) - 1) / 2;
    std::ranges::nth_element(values_, middle);
    return *middle;
  }

 private:
  static constexpr size_t kMostValues = 1001;

  std::vector<int64_t> values_;
  int64_t count_ = 0;
};

// Servers, such as compute units, of which a command takes the one that is free first.
class Servers {
 public:
  struct Server {
    int64_t free_at = INT64_MIN;
    Index last_command = kNone;
  };

  explicit Servers(int count) : servers_(std::max(count, 1)) {}

  const Server& first_free() const { return servers_.front(); }
  int count() const { return static_cast<int>(servers_.size()); }

  void Occupy(int64_t until, Index command = kNone) {
    std::ranges::pop_heap(servers_, std::greater(), &Server::free_at);
    servers_.back() = {until, command};
    std::ranges::push_heap(servers_, std::greater(), &Server::free_at);
  }

  // Adds a server if none is free at `from`.
  void OccupyOrGrow(int64_t from, int64_t until) {
    if (first_free().free_at <= from) return Occupy(until);
    servers_.push_back({until});
    std::ranges::push_heap(servers_, std::greater(), &Server::free_at);
  }

 private:
  std::vector<Server> servers_;
};

}  // namespace fabscope::path
