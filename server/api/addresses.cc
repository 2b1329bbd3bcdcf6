#include "server/api/addresses.h"

#include <cstring>
#include <fstream>
#include <sstream>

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

bool ListenAddress::IsLoopback() const {
  in_addr address{};
  return host == "::1" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

bool NamesLoopback(std::string_view host) {
  return ListenAddress{SplitHostAndPort(host).first}.IsLoopback();
}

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
