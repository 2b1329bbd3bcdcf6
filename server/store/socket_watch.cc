#include "server/store/socket_watch.h"

#include <condition_variable>

#include <sys/socket.h>

namespace fabscope {

SocketWatch::SocketWatch() : patrol_([this](const std::stop_token& stop) { Patrol(stop); }) {}

SocketWatch::Ticket SocketWatch::Begin(int socket, Cancellation cancellation) {
  const std::lock_guard lock(mutex_);
  return watched_.insert(watched_.end(), {socket, std::move(cancellation)});
}

bool SocketWatch::End(Ticket ticket) {
  const std::lock_guard lock(mutex_);
  const bool is_whole = !ticket->was_shut;
  watched_.erase(ticket);
  return is_whole;
}

void SocketWatch::Patrol(const std::stop_token& stop) {
  std::condition_variable_any pause;
  std::unique_lock lock(mutex_);
  while (!pause.wait_for(lock, stop, std::chrono::milliseconds(250),
                         [&] { return stop.stop_requested(); })) {
    for (Watched& watched : watched_) {
      if (watched.cancellation.Check().ok()) continue;
      shutdown(watched.socket, SHUT_RDWR);
      watched.was_shut = true;
    }
  }
}

}  // namespace fabscope
