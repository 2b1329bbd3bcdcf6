// Frees threads that wait for another side, even if that side hangs.
#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace fabscope {

class Watchdog {
 public:
  // Both functions run on the watchdog's thread, and must not block.
  struct Watch {
    // Asked four times a second.
    std::function<bool()> is_due;
    // Ends the wait, as by shutting its socket.
    std::function<void()> interrupt;
    bool was_interrupted = false;
  };
  using Ticket = std::list<Watch>::iterator;

  Watchdog();

  // What the functions use must live until End, which says whether the wait was interrupted.
  Ticket Begin(Watch watch);
  bool End(Ticket ticket);

 private:
  void Patrol(const std::stop_token& stop);

  std::mutex mutex_;
  std::list<Watch> watches_;
  std::jthread patrol_;
};

}  // namespace fabscope
