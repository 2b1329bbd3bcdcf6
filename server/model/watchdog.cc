#include "server/model/watchdog.h"

#include <condition_variable>

namespace fabscope {

Watchdog::Watchdog() : patrol_([this](const std::stop_token& stop) { Patrol(stop); }) {}

Watchdog::Ticket Watchdog::Begin(Watch watch) {
  const std::lock_guard lock(mutex_);
  return watches_.insert(watches_.end(), std::move(watch));
}

bool Watchdog::End(Ticket ticket) {
  const std::lock_guard lock(mutex_);
  const bool was_interrupted = ticket->was_interrupted;
  watches_.erase(ticket);
  return was_interrupted;
}

void Watchdog::Patrol(const std::stop_token& stop) {
  constexpr auto kInterval = std::chrono::milliseconds(250);
  std::condition_variable_any pause;
  std::unique_lock lock(mutex_);
  while (!pause.wait_for(lock, stop, kInterval, [&] { return stop.stop_requested(); })) {
    for (Watch& watch : watches_) {
      if (watch.was_interrupted || !watch.is_due()) continue;
      watch.interrupt();
      watch.was_interrupted = true;
    }
  }
}

}  // namespace fabscope
