// Errors. Every failure has a reason that clients can act on, and a message that says where, what,
// and what to do next:
//
//   if (!run) return Fail(v1::ERROR_REASON_NOT_FOUND, "{} has no run '{}'", project, id);
//   ASSIGN_OR_RETURN(const Profile profile, ReadProfile(*run));
#pragma once

#include <string>
#include <utility>

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <fmt/core.h>

#include "fabscope/v1/error.pb.h"

namespace fabscope {

// The trailer in which a reason travels.
inline constexpr const char* kReasonTrailer = "fabscope-reason";

// An error with `reason` and the status code that belongs to it.
absl::Status MakeError(v1::ErrorReason reason, const std::string& message);

template <typename... Args>
absl::Status Fail(v1::ErrorReason reason, fmt::format_string<Args...> format, Args&&... args) {
  return MakeError(reason, fmt::format(format, std::forward<Args>(args)...));
}

// Unspecified for success, and for an error that MakeError did not make.
v1::ErrorReason ReasonOf(const absl::Status& status);

std::string MessageOf(const absl::Status& status);

// The same error, with "`context`: " before its message.
absl::Status InContext(const std::string& context, const absl::Status& status);

}  // namespace fabscope

#define RETURN_IF_ERROR(expression)                                           \
  do {                                                                        \
    if (absl::Status returned_status = (expression); !returned_status.ok()) { \
      return returned_status;                                                 \
    }                                                                         \
  } while (false)

#define FABSCOPE_JOIN_EXPANDED(a, b) a##b
#define FABSCOPE_JOIN(a, b) FABSCOPE_JOIN_EXPANDED(a, b)
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define FABSCOPE_ASSIGN_OR_RETURN(result, target, ...) \
  auto result = (__VA_ARGS__);                         \
  if (!result.ok()) return result.status();            \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define ASSIGN_OR_RETURN(target, ...) \
  FABSCOPE_ASSIGN_OR_RETURN(FABSCOPE_JOIN(result_, __COUNTER__), target, __VA_ARGS__)
