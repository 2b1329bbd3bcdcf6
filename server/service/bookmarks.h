// Lets a page go on with the work of the one before, so that a whole list takes time in proportion
// to its length. The token alone says where a page begins, and a server that has no bookmark for it
// does that work again.
#pragma once

#include <deque>
#include <memory>

#include "base/status.h"
#include "server/service/call.h"
#include "server/service/paging.h"

namespace fabscope {

// What the page before left, or else a new State.
template <typename State>
std::shared_ptr<State> TakeBookmark(const Call& call, const Page& page) {
  std::shared_ptr<State> state = call.backend.cache.Take<State>(page.KeyOf(page.token()));
  return state != nullptr ? state : std::make_shared<State>();
}

// Most callers who ask for a small first page want no more, so that leaves none.
template <typename State>
void LeaveBookmark(const Call& call, const Page& page, const std::string& next_token,
                   std::shared_ptr<State> state, size_t bytes) {
  constexpr int32_t kLargePage = 1000;
  if (!next_token.empty() && (!page.is_first() || page.size() >= kLargePage))
    call.backend.cache.Put(page.KeyOf(next_token), std::move(state), bytes);
}

template <typename Item>
struct PageOfItems {
  std::vector<Item> items;
  std::string next_token;
};

template <typename Item>
struct FoundAhead {
  std::deque<Item> items;
  // How many were last asked for, and whether there were fewer.
  size_t batch = 0;
  bool reaches_end = false;
  size_t bytes_of_item = 0;
};

template <typename Item>
size_t MeanBytesOf(const std::vector<Item>& items) {
  if constexpr (std::is_trivially_copyable_v<Item>) {
    return sizeof(Item);
  } else {
    // A message has some small blocks besides its texts.
    constexpr size_t kBlockBytes = 160;
    size_t text_bytes = 0;
    for (const Item& message : items) text_bytes += message.ByteSizeLong();
    return sizeof(Item) + kBlockBytes + text_bytes / std::max<size_t>(items.size(), 1);
  }
}

// For a list in which finding many items costs little more than finding a few. `find(limit)` gives
// the items from the page's start on, and `position_after(last)` the numbers of the next token. The
// longer a caller reads on, the further ahead this looks.
template <typename Item, typename Find, typename PositionAfter>
absl::StatusOr<PageOfItems<Item>> FindPage(const Call& call, const Page& page, const Find& find,
                                           const PositionAfter& position_after) {
  constexpr size_t kGrowth = 32;
  constexpr size_t kLargestBatch = std::is_trivially_copyable_v<Item> ? 1 << 18 : 1 << 16;
  const size_t size = page.size();
  const auto ahead = TakeBookmark<FoundAhead<Item>>(call, page);
  if (ahead->items.size() <= size && !ahead->reaches_end) {
    const size_t last_batch = page.is_first() ? 0 : std::max(ahead->batch, size);
    ahead->batch = std::max(size + 1, std::min(kGrowth * last_batch, kLargestBatch));
    ahead->items.clear();
    ASSIGN_OR_RETURN(std::vector<Item> found, find(ahead->batch));
    ahead->reaches_end = found.size() < ahead->batch;
    ahead->bytes_of_item = MeanBytesOf(found);
    std::ranges::move(found, std::back_inserter(ahead->items));
  }
  PageOfItems<Item> answer;
  for (; answer.items.size() < size && !ahead->items.empty(); ahead->items.pop_front())
    answer.items.push_back(std::move(ahead->items.front()));
  if (!ahead->items.empty())
    answer.next_token = page.NextToken(position_after(answer.items.back()));
  LeaveBookmark(call, page, answer.next_token, ahead, ahead->items.size() * ahead->bytes_of_item);
  return answer;
}

// The same for a list whose tokens count the items before the page.
template <typename Item, typename Find>
absl::StatusOr<PageOfItems<Item>> FindPage(const Call& call, const Page& page, const Find& find) {
  return FindPage<Item>(call, page, find, [&](const Item& /*last*/) {
    return std::vector<int64_t>{page.offset() + page.size()};
  });
}

}  // namespace fabscope
