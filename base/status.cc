#include "base/status.h"

#include <absl/strings/cord.h>

namespace fabscope {
namespace {

absl::StatusCode CodeFor(v1::ErrorReason reason) {
  switch (reason) {
    case v1::ERROR_REASON_BAD_REQUEST:
    case v1::ERROR_REASON_NO_PROFILING_FILES:
    case v1::ERROR_REASON_SEVERAL_RUNS:
    case v1::ERROR_REASON_UNREADABLE_FILE:
      return absl::StatusCode::kInvalidArgument;
    case v1::ERROR_REASON_NOT_FOUND:
      return absl::StatusCode::kNotFound;
    case v1::ERROR_REASON_NAME_TAKEN:
      return absl::StatusCode::kAlreadyExists;
    case v1::ERROR_REASON_UPLOAD_INCOMPLETE:
    case v1::ERROR_REASON_NO_DATA:
    case v1::ERROR_REASON_DIFFERENT_CLOCKS:
      return absl::StatusCode::kFailedPrecondition;
    case v1::ERROR_REASON_LIMIT_EXCEEDED:
      return absl::StatusCode::kResourceExhausted;
    case v1::ERROR_REASON_CONFLICT:
      return absl::StatusCode::kAborted;
    case v1::ERROR_REASON_DAMAGED_DATA:
      return absl::StatusCode::kDataLoss;
    case v1::ERROR_REASON_UNAUTHENTICATED:
      return absl::StatusCode::kUnauthenticated;
    case v1::ERROR_REASON_BUSY:
    case v1::ERROR_REASON_DATABASE_UNAVAILABLE:
      return absl::StatusCode::kUnavailable;
    case v1::ERROR_REASON_CANCELLED:
      return absl::StatusCode::kCancelled;
    case v1::ERROR_REASON_FORBIDDEN:
      return absl::StatusCode::kPermissionDenied;
    default:
      return absl::StatusCode::kInternal;
  }
}

}  // namespace

absl::Status MakeError(v1::ErrorReason reason, const std::string& message) {
  absl::Status status(CodeFor(reason), message);
  status.SetPayload(kReasonTrailer, absl::Cord(v1::ErrorReason_Name(reason)));
  return status;
}

v1::ErrorReason ReasonOf(const absl::Status& status) {
  v1::ErrorReason reason = v1::ERROR_REASON_UNSPECIFIED;
  if (const auto payload = status.GetPayload(kReasonTrailer)) {
    v1::ErrorReason_Parse(std::string(*payload), &reason);
  }
  return reason;
}

std::string MessageOf(const absl::Status& status) { return std::string(status.message()); }

absl::Status InContext(const std::string& context, const absl::Status& status) {
  if (status.ok()) return status;
  absl::Status wrapped(status.code(), context + ": " + MessageOf(status));
  status.ForEachPayload(
      [&](absl::string_view key, const absl::Cord& payload) { wrapped.SetPayload(key, payload); });
  return wrapped;
}

}  // namespace fabscope
