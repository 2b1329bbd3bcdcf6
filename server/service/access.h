// The one check that every call passes.
#pragma once

#include <functional>
#include <string_view>

#include "fabscope/v1/token.pb.h"
#include "server/service/call.h"

namespace fabscope {

struct Credentials {
  // The header of that name; empty if there is none.
  std::string authorization;
  // An HTTP request that does not call this machine `localhost` or by a loopback address.
  bool foreign_host = false;
  // Whether the connection is of the server's own account or of root. Asked only without tokens.
  std::function<bool()> is_from_owner;
};

// `projects/P` for the first project or run that the request names; empty if it names none.
std::string ProjectOf(const google::protobuf::Message& request);

// The caller's token, also one that has ended, so that a refusal can be traced to it.
absl::StatusOr<v1::Token> Identify(const Call& call, const Credentials& credentials);

// Whether the token is still valid, and has the method's role in every project that the request
// names.
absl::Status Authorize(const v1::Token& token, const google::protobuf::MethodDescriptor& method,
                       const google::protobuf::Message& request);

}  // namespace fabscope
