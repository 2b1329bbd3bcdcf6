#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include <grpcpp/impl/service_type.h>

#include "server/api/addresses.h"
#include "server/api/gate.h"

namespace fabscope {

// Serves every method of the API, with health and reflection.
class GrpcServer {
 public:
  // The backend and the telemetry must outlive the server.
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(const ListenAddress& address,
                                                           Backend& backend, Telemetry& telemetry);
  GrpcServer(const GrpcServer&) = delete;
  GrpcServer& operator=(const GrpcServer&) = delete;
  ~GrpcServer();

  int port() const { return port_; }

  // Takes no more calls, and cancels those that have not ended by the deadline.
  void Drain(std::chrono::system_clock::time_point deadline);

  // Reaches the same methods, through the same gate, without a socket.
  std::shared_ptr<grpc::Channel> InProcessChannel() const;

 private:
  GrpcServer(const std::string& host, Backend& backend, Telemetry& telemetry)
      : gate_(backend, telemetry, [this, host] {
          return ListenAddress{.host = host, .port = static_cast<uint16_t>(port_)};
        }) {}

  Gate gate_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  int port_ = 0;
};

}  // namespace fabscope
