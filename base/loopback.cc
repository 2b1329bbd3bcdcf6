#include "base/loopback.h"

#include <arpa/inet.h>

#include "base/text.h"

namespace fabscope {

std::pair<std::string, std::string_view> SplitHostAndPort(std::string_view text) {
  const size_t colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return {EqualsIgnoringCase(host, "localhost") ? "127.0.0.1" : std::string(host),
          colon == std::string_view::npos ? "" : text.substr(colon + 1)};
}

bool IsLoopbackHost(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) != 1) return host == "::1";
  return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

bool NamesLoopback(std::string_view address) {
  return IsLoopbackHost(SplitHostAndPort(address).first);
}

}  // namespace fabscope
