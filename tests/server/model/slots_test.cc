#include "server/model/slots.h"

#include <atomic>
#include <thread>
#include <vector>

#include <gmock/gmock.h>

namespace fabscope::testing {
namespace {

TEST(SlotsTest, WaitersGoInTheOrderTheyCameAndOneWhoLeftIsPassedOver) {
  Slots slots("work", 1, 100);
  Slots::Held held = slots.Take(Cancellation()).value();
  std::vector<int> order;
  std::vector<std::jthread> threads;
  // A waiter asks about cancellation only once it is in the queue.
  std::atomic<int> last_queued = -1;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&, i] {
      const auto slot = slots.Take(Cancellation([&] {
        last_queued = std::max(i, last_queued.load());
        return i == 1;
      }));
      if (slot.ok()) order.push_back(i);
    });
    while (last_queued < i) std::this_thread::yield();
  }
  held.reset();
  threads.clear();
  EXPECT_THAT(order, ::testing::ElementsAre(0, 2, 3));
  EXPECT_TRUE(slots.Take(Cancellation()).ok());
}

}  // namespace
}  // namespace fabscope::testing
