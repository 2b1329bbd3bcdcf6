#include "server/api/loopback.h"

#include <arpa/inet.h>

#include "base/status.h"
#include "base/text.h"

namespace fabscope {
namespace {

// The port is empty if there is none.
std::pair<std::string, std::string_view> SplitHostAndPort(std::string_view text) {
  const size_t colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return {EqualsIgnoringCase(host, "localhost") ? "127.0.0.1" : std::string(host),
          colon == std::string_view::npos ? "" : text.substr(colon + 1)};
}

bool IsLoopback(const std::string& host) {
  in_addr address{};
  return host == "::1" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

}  // namespace

std::string ListenAddress::Text() const {
  return Contains(host, ":") ? fmt::format("[{}]:{}", host, port)
                             : fmt::format("{}:{}", host, port);
}

absl::StatusOr<ListenAddress> ParseLoopbackAddress(std::string_view text) {
  auto [host, port_text] = SplitHostAndPort(text);
  const int64_t port = ParseInt(port_text).value_or(-1);
  if (port < 0 || port > UINT16_MAX)
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "'{}' is not HOST:PORT", Excerpt(text));
  if (!IsLoopback(host)) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "the server has no access control, so it listens only on loopback, not on '{}'; "
                "use 127.0.0.1, "
                "and reach it from elsewhere through an SSH tunnel",
                Excerpt(text));
  }
  return ListenAddress{std::move(host), static_cast<uint16_t>(port)};
}

absl::Status CheckLocalRequest(std::string_view host, std::string_view origin) {
  if (!IsLoopback(SplitHostAndPort(host).first)) {
    return Fail(v1::ERROR_REASON_FORBIDDEN, "this server answers only as localhost, not as '{}'",
                Excerpt(host));
  }
  if (origin.empty() || EqualsIgnoringCase(origin, fmt::format("http://{}", host)))
    return absl::OkStatus();
  return Fail(v1::ERROR_REASON_FORBIDDEN, "pages from '{}' may not call this server",
              Excerpt(origin));
}

}  // namespace fabscope
