#include "server/api/addresses.h"

#include <cstring>
#include <fstream>
#include <sstream>

#include <arpa/inet.h>

#include "base/loopback.h"
#include "base/status.h"
#include "base/text.h"

namespace fabscope {
namespace {

absl::StatusOr<std::string> ReadPem(const std::string& path) {
  const std::ifstream file(path);
  if (!file)
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "cannot read {}: {}", path, std::strerror(errno));
  return (std::ostringstream() << file.rdbuf()).str();
}

}  // namespace

absl::StatusOr<TlsIdentity> TlsIdentity::Read(const std::string& certificate_path,
                                              const std::string& key_path) {
  TlsIdentity identity;
  ASSIGN_OR_RETURN(identity.certificates, ReadPem(certificate_path));
  ASSIGN_OR_RETURN(identity.key, ReadPem(key_path));
  return identity;
}

absl::StatusOr<ListenAddress> ListenAddress::Parse(std::string_view text) {
  auto [host, port_text] = SplitHostAndPort(text);
  const int64_t port = ParseInt(port_text).value_or(-1);
  in6_addr parsed{};
  const bool is_numeric =
      inet_pton(Contains(host, ":") ? AF_INET6 : AF_INET, host.c_str(), &parsed) == 1;
  if (port < 0 || port > UINT16_MAX || !is_numeric) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "'{}' is not an IP address and a port, such as 0.0.0.0:7410", Excerpt(text));
  }
  return ListenAddress{std::move(host), static_cast<uint16_t>(port)};
}

std::string ListenAddress::Text() const {
  return Contains(host, ":") ? fmt::format("[{}]:{}", host, port)
                             : fmt::format("{}:{}", host, port);
}

bool ListenAddress::IsLoopback() const { return IsLoopbackHost(host); }

absl::Status CheckOrigin(std::string_view host, std::string_view origin) {
  // Either scheme, since a proxy may end the TLS.
  std::string_view site = origin;
  if (origin.empty() || ((ConsumePrefix(site, "http://") || ConsumePrefix(site, "https://")) &&
                         EqualsIgnoringCase(site, host)))
    return absl::OkStatus();
  return Fail(v1::ERROR_REASON_FORBIDDEN, "pages from '{}' may not call this server",
              Excerpt(origin));
}

}  // namespace fabscope
