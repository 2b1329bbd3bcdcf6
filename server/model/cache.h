// Keeps in memory what is slow to make and likely to be wanted again soon. No answer may depend on
// it, since the next call can go to another server. Safe to use from several threads.
#pragma once

#include <chrono>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <typeinfo>
#include <unordered_map>

namespace fabscope {

class Cache {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // So many of the last used that are too large to count against `max_bytes` stay besides: the two
  // profiles of a diff and its list. Otherwise the largest runs, which need it most, would gain
  // nothing.
  static constexpr size_t kMostLargeEntries = 3;

  explicit Cache(int64_t max_bytes) : max_bytes_(max_bytes) {}

  // Null if there is none. Each type has keys of its own.
  template <typename Value>
  std::shared_ptr<const Value> Find(const std::string& key) {
    return std::static_pointer_cast<const Value>(FindAny(KeyOf<Value>(key), /*removes=*/false));
  }

  // The same, for a value that the caller will change, and that nobody else may have meanwhile.
  template <typename Value>
  std::shared_ptr<Value> Take(const std::string& key) {
    return std::static_pointer_cast<Value>(FindAny(KeyOf<Value>(key), /*removes=*/true));
  }

  template <typename Value>
  void Put(const std::string& key, std::shared_ptr<Value> value, size_t bytes) {
    PutAny(KeyOf<Value>(key), std::move(value), bytes);
  }

  void DropUnusedSince(Time time);

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<void> value;
    int64_t bytes = 0;
    Time last_use;
  };
  using Entries = std::list<Entry>;

  template <typename Value>
  static std::string KeyOf(const std::string& key) {
    return typeid(Value).name() + (' ' + key);
  }

  bool IsLarge(const Entry& entry) const { return entry.bytes > max_bytes_ / 2; }
  std::shared_ptr<void> FindAny(const std::string& key, bool removes);
  void PutAny(std::string key, std::shared_ptr<void> value, size_t bytes);
  // Needs the mutex held. Freeing takes long, so the caller does that afterwards.
  void MoveOut(Entries::iterator entry, Entries& dropped);

  const int64_t max_bytes_;
  std::mutex mutex_;
  // The last used first.
  Entries entries_;
  std::unordered_map<std::string_view, Entries::iterator> by_key_;
  // Of those that are not large.
  int64_t bytes_ = 0;
  size_t large_entries_ = 0;
};

}  // namespace fabscope
