#include "server/api/gate.h"

#include "base/enum_words.h"
#include "base/text.h"
#include "server/api/local_owner.h"
#include "server/service/admission.h"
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

// Null for work that is over quickly.
Slots* SlotsFor(const google::protobuf::MethodDescriptor& method,
                const google::protobuf::Message& request, Backend& backend) {
  const v1::Admission::Cost cost = CostOfCall(method, request);
  if (cost == v1::Admission::COST_DOWNLOAD) return &backend.download_slots;
  return cost == v1::Admission::COST_QUERY ? &backend.query_slots : nullptr;
}

std::string HeaderOf(const grpc::ServerContext& context, const char* name) {
  const auto header = context.client_metadata().find(name);
  if (header == context.client_metadata().end()) return "";
  return {header->second.begin(), header->second.end()};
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

Credentials Gate::CredentialsOf(const grpc::ServerContext& context) const {
  const auto is_from_owner = [this, &context] {
    const std::optional<ListenAddress> peer = ParseGrpcPeer(context.peer());
    if (peer) return IsOwnersConnection(*peer, address_());
    return HeaderOf(context, kOwnerHeader) == OwnerPassword();
  };
  return {.authorization = HeaderOf(context, "authorization"),
          .foreign_host = context.client_metadata().contains(kForeignHostHeader),
          .is_from_owner = is_from_owner};
}

std::function<absl::Status()> Gate::RepeatedAccessCheck(
    const Call& call, const grpc::ServerContext& context,
    const google::protobuf::Message& request) const {
  return [this, &call, &context, &request,
          last_check = std::chrono::steady_clock::now()]() mutable -> absl::Status {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_check < std::chrono::seconds(1)) return absl::OkStatus();
    last_check = now;
    ASSIGN_OR_RETURN(const v1::Token caller, Identify(call, CredentialsOf(context)));
    return Authorize(caller, *MethodOf(*request.GetDescriptor()), request);
  };
}

absl::Status Gate::Send(const v1::FileChunk& chunk,
                        const std::function<absl::Status()>& check_access,
                        grpc::ServerContext& context,
                        grpc::ServerWriter<v1::FileChunk>& writer) const {
  // Small enough that a slow reader is not taken for one that has stopped.
  constexpr size_t kPartBytes = 256 << 10;
  v1::FileChunk part;
  part.set_filename(chunk.filename());
  *part.mutable_notes() = chunk.notes();
  size_t sent = 0;
  do {
    RETURN_IF_ERROR(check_access());
    part.set_data(chunk.data().substr(sent, kPartBytes));
    const auto deadline =
        std::chrono::steady_clock::now() + std::chrono::seconds(limits().stall_seconds);
    const auto ticket = watchdog_.Begin({
        .is_due = [deadline] { return std::chrono::steady_clock::now() > deadline; },
        .interrupt = [&context] { context.TryCancel(); },
    });
    const bool was_written = writer.Write(part);
    const bool has_stalled = watchdog_.End(ticket);
    if (has_stalled) LogWarning("reader_dropped", {{"seconds", limits().stall_seconds}});
    if (has_stalled || !was_written)
      return Fail(v1::ERROR_REASON_CANCELLED, "the caller went away");
    sent += part.data().size();
    part.Clear();
  } while (sent < chunk.data().size());
  return absl::OkStatus();
}

grpc::Status Gate::Admit(grpc::ServerContext& context, const google::protobuf::Message& request,
                         const std::function<absl::Status(const Call&)>& work) const {
  const google::protobuf::MethodDescriptor* method = MethodOf(*request.GetDescriptor());
  if (method == nullptr) return {grpc::INTERNAL, "a request must be declared beside its service"};
  const auto start = std::chrono::steady_clock::now();
  telemetry_.BeginCall();
  Call call{.backend = backend_,
            .cancellation = Cancellation([&] { return context.IsCancelled(); }),
            .project = ProjectOf(request)};
  const absl::Status status = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(call.caller, Identify(call, CredentialsOf(context)));
    RETURN_IF_ERROR(Authorize(call.caller, *method, request));
    Slots::Held slot;
    if (Slots* slots = SlotsFor(*method, request, backend_)) {
      ASSIGN_OR_RETURN(slot, slots->Take(call.cancellation, call.project));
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
