#include "server/api/gate.h"

#include <set>

#include "base/enum_words.h"
#include "base/text.h"
#include "fabscope/v1/summary.pb.h"
#include "server/service/access.h"
#include "server/service/log.h"

namespace fabscope {
namespace {

// Each method has a request type of its own, in the file of its service.
const google::protobuf::MethodDescriptor* MethodOf(const google::protobuf::Descriptor& request) {
  for (int i = 0; i < request.file()->service_count(); ++i) {
    const google::protobuf::ServiceDescriptor& service = *request.file()->service(i);
    for (int j = 0; j < service.method_count(); ++j) {
      if (service.method(j)->input_type() == &request) return service.method(j);
    }
  }
  return nullptr;
}

// These can read whole traces or histories. A plain summary does not, since it is stored.
bool IsHeavy(const std::string& method, const google::protobuf::Message& request) {
  static const std::set<std::string> kHeavy = {"CheckRuns",     "CompareRuns",    "GetGuidance",
                                               "GetHistory",    "GetStallReport", "ListChanges",
                                               "ListSpanPairs", "PlanCapture"};
  const auto* summary = dynamic_cast<const v1::GetSummaryRequest*>(&request);
  if (summary == nullptr) return kHeavy.contains(method);
  return summary->window().ByteSizeLong() + summary->filter().ByteSizeLong() > 0 ||
         summary->top_count() > 0;
}

Credentials CredentialsOf(const grpc::ServerContext& context) {
  const auto& headers = context.client_metadata();
  Credentials credentials{.foreign_host = headers.contains(kForeignHostHeader)};
  if (const auto header = headers.find("authorization"); header != headers.end())
    credentials.authorization.assign(header->second.begin(), header->second.end());
  return credentials;
}

void LogFailure(const std::string& method, const v1::Token& caller, const absl::Status& status) {
  const v1::ErrorReason reason = ReasonOf(status);
  const bool is_fault = reason == v1::ERROR_REASON_INTERNAL ||
                        reason == v1::ERROR_REASON_DAMAGED_DATA ||
                        reason == v1::ERROR_REASON_DATABASE_UNAVAILABLE;
  const bool is_refusal =
      reason == v1::ERROR_REASON_UNAUTHENTICATED || reason == v1::ERROR_REASON_FORBIDDEN;
  if (!is_fault && !is_refusal) return;
  (is_fault ? LogError : LogWarning)("call_failed", {{"method", method},
                                                     {"reason", WordOf(reason)},
                                                     {"message", MessageOf(status)},
                                                     {"token", caller.id()}});
}

}  // namespace

grpc::Status Gate::Admit(grpc::ServerContext& context, const google::protobuf::Message& request,
                         const std::function<absl::Status(const Call&)>& work) const {
  const google::protobuf::MethodDescriptor* method = MethodOf(*request.GetDescriptor());
  if (method == nullptr) return {grpc::INTERNAL, "a request must be declared beside its service"};
  const auto start = std::chrono::steady_clock::now();
  telemetry_.BeginCall();
  Call call{backend_, Cancellation([&] { return context.IsCancelled(); })};
  const absl::Status status = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(call.caller, Identify(call, CredentialsOf(context)));
    RETURN_IF_ERROR(Authorize(call.caller, *method, request));
    Slots::Held slot;
    if (IsHeavy(method->name(), request)) {
      ASSIGN_OR_RETURN(slot, backend_.query_slots.Take(call.cancellation));
    }
    return work(call);
  }();
  telemetry_.EndCall(method->name(), status, std::chrono::steady_clock::now() - start);
  if (status.ok()) return grpc::Status::OK;

  LogFailure(method->name(), call.caller, status);
  context.AddTrailingMetadata(kReasonTrailer, v1::ErrorReason_Name(ReasonOf(status)));
  // Clients drop a call whose trailers pass 8 KB, and escaping can triple a message.
  return {static_cast<grpc::StatusCode>(status.code()), ToText(MessageOf(status), 2400)};
}

}  // namespace fabscope
