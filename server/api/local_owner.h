// Tells the connections of the server's own account, and of root, from those of other local users.
#pragma once

#include <optional>
#include <string>

#include "server/api/addresses.h"

namespace fabscope {

// Asks Linux who owns the socket at `peer` that is connected to `server`. False if it is on another
// machine, or no longer open.
bool IsOwnersConnection(const ListenAddress& peer, const ListenAddress& server);

// Reads what gRPC says of a peer, such as `ipv4:127.0.0.1:40000`. Nothing if it has no socket.
std::optional<ListenAddress> ParseGrpcPeer(const std::string& peer);

// The gateway's calls have no socket, so it vouches for the owner's with this header. The value is
// random, and never leaves the process.
inline constexpr const char* kOwnerHeader = "fabscope-owner";
const std::string& OwnerPassword();

}  // namespace fabscope
