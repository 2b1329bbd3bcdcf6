#include "server/api/gate.h"

#include <spdlog/spdlog.h>

#include "base/text.h"

namespace fabscope {

grpc::Status Gate::Admit(grpc::ServerContext& context, const google::protobuf::Message& request,
                         const std::function<absl::Status(const Call&)>& work) const {
  AccessRequest access{request};
  const auto header = context.client_metadata().find("authorization");
  if (header != context.client_metadata().end())
    access.credentials.assign(header->second.begin(), header->second.end());
  absl::Status status = authorize_(access);
  if (status.ok())
    status = work(Call{backend_, Cancellation([&] { return context.IsCancelled(); })});
  if (status.ok()) return grpc::Status::OK;

  const v1::ErrorReason reason = ReasonOf(status);
  if (reason == v1::ERROR_REASON_INTERNAL || reason == v1::ERROR_REASON_DAMAGED_DATA ||
      reason == v1::ERROR_REASON_DATABASE_UNAVAILABLE) {
    spdlog::error("{}: {}", request.GetTypeName(), Printable(MessageOf(status)));
  }
  context.AddTrailingMetadata(kReasonTrailer, v1::ErrorReason_Name(reason));
  // Clients drop a call whose trailers pass 8 KB, and escaping can triple a message.
  return {static_cast<grpc::StatusCode>(status.code()), ToText(MessageOf(status), 2400)};
}

}  // namespace fabscope
