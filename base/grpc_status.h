// The error of a finished gRPC call, with its reason. A template, so that base/ needs no gRPC.
#pragma once

#include <string>

#include <absl/strings/cord.h>

#include "base/status.h"

namespace fabscope {

// Takes a grpc::Status and its grpc::ClientContext.
template <typename GrpcStatus, typename ClientContext>
absl::Status StatusOfCall(const GrpcStatus& result, const ClientContext& context) {
  absl::Status status(static_cast<absl::StatusCode>(result.error_code()), result.error_message());
  const auto& trailers = context.GetServerTrailingMetadata();
  if (const auto reason = trailers.find(kReasonTrailer); reason != trailers.end()) {
    status.SetPayload(kReasonTrailer,
                      absl::Cord(absl::string_view(reason->second.data(), reason->second.size())));
  }
  return status;
}

}  // namespace fabscope
