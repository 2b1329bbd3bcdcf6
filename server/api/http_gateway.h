#pragma once

#include <chrono>
#include <memory>

#include <grpcpp/channel.h>

#include "server/api/addresses.h"
#include "server/api/telemetry.h"
#include "server/model/limits.h"

namespace fabscope {

// Serves HTTP by the Connect protocol, passing every call on to a gRPC channel. An idle or slow
// connection holds no thread.
class HttpGateway {
 public:
  // Takes the port, so that its number is known before any call is served.
  static absl::StatusOr<std::unique_ptr<HttpGateway>> Listen(const ListenAddress& address,
                                                             const Limits& limits,
                                                             const Telemetry& telemetry);
  virtual ~HttpGateway() = default;

  virtual uint16_t port() const = 0;

  // Call once. End the gateway after the channel's server, which ends the calls in progress.
  virtual void Serve(std::shared_ptr<grpc::Channel> channel) = 0;

  // Answers new calls with BUSY, and waits for those in progress. Call it before the channel's
  // server stops, since gRPC crashes on a call to a stopped server in the same process.
  virtual void Drain(std::chrono::system_clock::time_point deadline) = 0;
};

}  // namespace fabscope
