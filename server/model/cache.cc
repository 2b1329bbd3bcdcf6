#include "server/model/cache.h"

namespace fabscope {

std::shared_ptr<void> Cache::FindAny(const std::string& key, bool removes) {
  Entries dropped;
  const std::lock_guard lock(mutex_);
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return nullptr;
  const Entries::iterator entry = found->second;
  entry->last_use = std::chrono::steady_clock::now();
  entries_.splice(entries_.begin(), entries_, entry);
  if (removes) MoveOut(entry, dropped);
  return entry->value;
}

void Cache::PutAny(std::string key, std::shared_ptr<void> value, size_t bytes) {
  constexpr size_t kBytesOfEntry = 256;
  const auto all_bytes = static_cast<int64_t>(bytes + key.size() + kBytesOfEntry);
  Entries dropped;
  const std::lock_guard lock(mutex_);
  if (const auto found = by_key_.find(key); found != by_key_.end()) MoveOut(found->second, dropped);
  entries_.push_front(
      {std::move(key), std::move(value), all_bytes, std::chrono::steady_clock::now()});
  by_key_[entries_.front().key] = entries_.begin();
  const bool is_large = IsLarge(entries_.front());
  if (is_large) ++large_entries_;
  if (!is_large) bytes_ += all_bytes;
  for (auto after = entries_.end(); bytes_ > max_bytes_ || large_entries_ > kMostLargeEntries;) {
    const auto oldest = std::prev(after);
    if (IsLarge(*oldest) == is_large) {
      MoveOut(oldest, dropped);
    } else {
      after = oldest;
    }
  }
}

void Cache::DropUnusedSince(Time time) {
  Entries dropped;
  const std::lock_guard lock(mutex_);
  while (!entries_.empty() && entries_.back().last_use < time)
    MoveOut(std::prev(entries_.end()), dropped);
}

void Cache::MoveOut(Entries::iterator entry, Entries& dropped) {
  by_key_.erase(entry->key);
  if (IsLarge(*entry)) --large_entries_;
  if (!IsLarge(*entry)) bytes_ -= entry->bytes;
  dropped.splice(dropped.end(), entries_, entry);
}

}  // namespace fabscope
