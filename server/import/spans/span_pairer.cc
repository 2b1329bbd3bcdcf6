#include "server/import/spans/span_pairer.h"

#include <algorithm>

namespace fabscope {
namespace {

// A real trace uses an id at most twice. Looking only this far keeps a damaged one from taking
// quadratic time.
constexpr ptrdiff_t kMaxLookBack = 8;

// Removes the event on `row`, or else the oldest, from the events with one id.
template <typename Event>
std::optional<Event> TakeEvent(absl::flat_hash_map<int64_t, std::vector<Event>>& waiting,
                               int64_t id, TrackId row) {
  const auto found = waiting.find(id);
  if (found == waiting.end()) return std::nullopt;
  std::vector<Event>& events = found->second;
  const auto first = events.end() - std::min(std::ssize(events), kMaxLookBack);
  auto chosen = std::ranges::find(first, events.end(), row, &Event::row);
  if (chosen == events.end()) chosen = first;
  const Event event = *chosen;
  events.erase(chosen);
  if (events.empty()) waiting.erase(found);
  return event;
}

template <typename Event>
std::vector<Event> InFileOrder(const absl::flat_hash_map<int64_t, std::vector<Event>>& waiting,
                               std::vector<Event> events) {
  for (const auto& [id, more] : waiting) events.insert(events.end(), more.begin(), more.end());
  std::ranges::sort(events, {},
                    [](const Event& event) { return std::pair(event.file, event.line); });
  return events;
}

}  // namespace

std::optional<SpanPairer::End> SpanPairer::TakeEarlyEnd(const Start& start) {
  std::optional<End> end = TakeEvent(early_ends_, start.id, start.row);
  if (end) --backlog_;
  return end;
}

void SpanPairer::KeepOlder(const Start& start) {
  older_[start.id].push_back(start);
  ++backlog_;
}

int64_t SpanPairer::RecentStarts() const { return std::ranges::count_if(recent_, &Start::id); }

SpanPairer::Start* SpanPairer::CloseOlder(const End& end) {
  if (Start& slot = recent_[end.start_id % kRecentSlots]; slot.id == end.start_id) {
    KeepOlder(slot);
    slot.id = 0;
  }
  if (const std::optional<Start> start = TakeEvent(older_, end.start_id, end.row)) {
    --backlog_;
    closed_ = *start;
    return &closed_;
  }
  early_ends_[end.start_id].push_back(end);
  ++backlog_;
  return nullptr;
}

std::vector<SpanPairer::Start> SpanPairer::UnpairedStarts() const {
  std::vector<Start> starts;
  std::ranges::copy_if(recent_, std::back_inserter(starts), &Start::id);
  return InFileOrder(older_, std::move(starts));
}

std::vector<SpanPairer::End> SpanPairer::UnpairedEnds() const {
  return InFileOrder(early_ends_, {});
}

}  // namespace fabscope
