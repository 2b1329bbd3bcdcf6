// Which hosts a webhook may call. Whoever adds one must not reach the server's own network by it.
#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace fabscope {

// Takes an IPv4 or IPv6 address without brackets. Anything else is not public.
bool IsPublicAddress(const std::string& address);

struct Destination {
  // In lower case, and without brackets.
  std::string host;
  // The server's operator has named it, so it may have any address.
  bool is_allowed = false;
};

// Refuses what the URL alone shows to be barred; a name's addresses are checked as they are
// connected to. Each of `allowed` is HOST or HOST:PORT. No error quotes more of the URL than its
// host.
absl::StatusOr<Destination> DestinationOf(const std::string& url,
                                          const std::vector<std::string>& allowed);

}  // namespace fabscope
