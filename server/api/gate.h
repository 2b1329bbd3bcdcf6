// The one way from a gRPC method to its use case: access, load, cancellation and errors.
#pragma once

#include <functional>
#include <string>

#include <grpcpp/grpcpp.h>
#include <grpcpp/support/sync_stream.h>

#include "base/status.h"
#include "server/api/addresses.h"
#include "server/api/telemetry.h"
#include "server/model/watchdog.h"
#include "server/service/access.h"
#include "server/service/call.h"

namespace fabscope {

// The gateway sets it on a request whose Host is not a loopback one. It can only take rights away.
inline constexpr const char* kForeignHostHeader = "fabscope-foreign-host";

class Gate {
 public:
  // `address` says where gRPC is served, which is known only once it is.
  Gate(Backend& backend, Telemetry& telemetry, std::function<ListenAddress()> address)
      : backend_(backend), telemetry_(telemetry), address_(std::move(address)) {}

  const Limits& limits() const { return backend_.limits; }

  template <typename Request, typename Response>
  grpc::Status Serve(absl::StatusOr<Response> (*use_case)(const Call&, const Request&),
                     grpc::ServerContext* context, const Request* request,
                     Response* response) const {
    return Admit(*context, *request, [&](const Call& call) -> absl::Status {
      ASSIGN_OR_RETURN(*response, use_case(call, *request));
      return absl::OkStatus();
    });
  }

  template <typename Request>
  grpc::Status Serve(absl::Status (*use_case)(const Call&, const Request&, const SendChunk&),
                     grpc::ServerContext* context, const Request* request,
                     grpc::ServerWriter<v1::FileChunk>* writer) const {
    return Admit(*context, *request, [&](const Call& call) {
      const std::function<absl::Status()> check_access =
          RepeatedAccessCheck(call, *context, *request);
      return use_case(call, *request, [&](const v1::FileChunk& chunk) {
        return Send(chunk, check_access, *context, *writer);
      });
    });
  }

 private:
  grpc::Status Admit(grpc::ServerContext& context, const google::protobuf::Message& request,
                     const std::function<absl::Status(const Call&)>& work) const;

  Credentials CredentialsOf(const grpc::ServerContext& context) const;
  // A download can outlast its token. The check asks the database at most once a second.
  std::function<absl::Status()> RepeatedAccessCheck(const Call& call,
                                                    const grpc::ServerContext& context,
                                                    const google::protobuf::Message& request) const;
  // Ends the call if its reader stops reading.
  absl::Status Send(const v1::FileChunk& chunk, const std::function<absl::Status()>& check_access,
                    grpc::ServerContext& context, grpc::ServerWriter<v1::FileChunk>& writer) const;

  Backend& backend_;
  Telemetry& telemetry_;
  std::function<ListenAddress()> address_;
  mutable Watchdog watchdog_;
};

}  // namespace fabscope
