// The web client, which is built into the server.
#pragma once

#include "server/api/connect_protocol.h"

namespace fabscope {

// For any path that is not a method's. `accept` is the request's header of that name.
HttpAnswer AnswerWithPage(std::string_view path, std::string_view accept);

}  // namespace fabscope
