// The one way from a gRPC method to its use case: authorization, cancellation and errors.
#pragma once

#include <functional>
#include <string>

#include <grpcpp/grpcpp.h>
#include <grpcpp/support/sync_stream.h>

#include "base/status.h"
#include "server/service/call.h"

namespace fabscope {

struct AccessRequest {
  // Its type tells the method, since no two methods take the same.
  const google::protobuf::Message& request;
  // The `authorization` header; empty if there is none.
  std::string credentials;
};

// Returns a FORBIDDEN error to refuse a call. Called from many threads.
using Authorizer = std::function<absl::Status(const AccessRequest&)>;

class Gate {
 public:
  Gate(Backend& backend, Authorizer authorize)
      : backend_(backend), authorize_(std::move(authorize)) {}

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
      return use_case(call, *request, [&](const v1::FileChunk& chunk) {
        return writer->Write(chunk) ? absl::OkStatus()
                                    : Fail(v1::ERROR_REASON_CANCELLED, "the caller went away");
      });
    });
  }

 private:
  grpc::Status Admit(grpc::ServerContext& context, const google::protobuf::Message& request,
                     const std::function<absl::Status(const Call&)>& work) const;

  Backend& backend_;
  Authorizer authorize_;
};

}  // namespace fabscope
