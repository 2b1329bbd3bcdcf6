// Shuts a socket down once its work is cancelled. That frees a thread that waits for the other
// side, even if that side hangs.
#pragma once

#include <list>
#include <mutex>
#include <thread>

#include "server/model/cancellation.h"

namespace fabscope {

class SocketWatch {
 public:
  struct Watched {
    int socket = -1;
    Cancellation cancellation;
    bool was_shut = false;
  };
  using Ticket = std::list<Watched>::iterator;

  SocketWatch();

  // The socket must stay open until End, which says whether it is still whole.
  Ticket Begin(int socket, Cancellation cancellation);
  bool End(Ticket ticket);

 private:
  void Patrol(const std::stop_token& stop);

  std::mutex mutex_;
  std::list<Watched> watched_;
  std::jthread patrol_;
};

}  // namespace fabscope
