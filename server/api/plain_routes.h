// The HTTP paths that are neither a method nor a page: probes, metrics and the browser's sign-in.
#pragma once

#include <optional>

#include "server/api/connect_protocol.h"
#include "server/api/telemetry.h"

namespace fabscope {

// Nothing for any other request.
std::optional<HttpAnswer> AnswerPlainRoute(const HttpRequest& request, const Telemetry& telemetry);

// The request's Authorization header, or else the one that its cookie stands for.
std::string AuthorizationOf(const HttpRequest& request);

}  // namespace fabscope
