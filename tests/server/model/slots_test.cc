#include "server/model/slots.h"

#include <array>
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

TEST(SlotsTest, LastSlotIsKeptForAProjectThatHoldsNone) {
  Slots slots("work", 3, 0);
  const auto first = slots.Take(Cancellation(), "busy");
  const auto second = slots.Take(Cancellation(), "busy");
  ASSERT_TRUE(first.ok() && second.ok());
  EXPECT_TRUE(absl::IsUnavailable(slots.Take(Cancellation(), "busy").status()));
  EXPECT_TRUE(slots.Take(Cancellation(), "other").ok());
}

TEST(SlotsTest, FreeSlotGoesToTheProjectThatHoldsFewest) {
  Slots slots("work", 2, 100, Slots::LastSlot::kForAnyone);
  const Slots::Held kept = slots.Take(Cancellation(), "busy").value();
  Slots::Held freed = slots.Take(Cancellation(), "busy").value();
  std::vector<std::string> order;
  std::vector<std::jthread> threads;
  std::array<std::atomic<bool>, 3> is_queued{};
  for (const char* project : {"busy", "busy", "other"}) {
    std::atomic<bool>& queued = is_queued.at(threads.size());
    threads.emplace_back([&slots, &order, &queued, project] {
      const Cancellation notice([&queued] {
        queued = true;
        return false;
      });
      if (const auto slot = slots.Take(notice, project); slot.ok()) order.emplace_back(project);
    });
    while (!queued) std::this_thread::yield();
  }
  freed.reset();
  threads.clear();
  EXPECT_THAT(order, ::testing::ElementsAre("other", "busy", "busy"));
}

}  // namespace
}  // namespace fabscope::testing
