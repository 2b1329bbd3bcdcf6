// Nobody signs in, so only this machine may reach the server.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace fabscope {

struct ListenAddress {
  std::string Text() const;

  // Numeric, and without brackets.
  std::string host;
  uint16_t port = 0;
};

// Reads HOST:PORT, and refuses a host that is not a loopback one.
absl::StatusOr<ListenAddress> ParseLoopbackAddress(std::string_view text);

// Refuses what a page of another site makes a browser send, even through a DNS name that it has
// pointed at this machine. Takes the request's Host and Origin headers.
absl::Status CheckLocalRequest(std::string_view host, std::string_view origin);

}  // namespace fabscope
