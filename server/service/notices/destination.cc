#include "server/service/notices/destination.h"

#include <algorithm>
#include <memory>

#include <arpa/inet.h>
#include <curl/curl.h>

#include "base/status.h"
#include "base/text.h"

namespace fabscope {
namespace {

using AddressBytes = std::vector<uint8_t>;

// Empty if it is no address.
AddressBytes BytesOfAddress(const std::string& text) {
  const bool is_v6 = Contains(text, ":");
  AddressBytes bytes(is_v6 ? 16 : 4);
  if (inet_pton(is_v6 ? AF_INET6 : AF_INET, text.c_str(), bytes.data()) != 1) bytes.clear();
  return bytes;
}

struct Network {
  bool Holds(const AddressBytes& address) const {
    const AddressBytes own = BytesOfAddress(first);
    if (own.size() != address.size()) return false;
    for (size_t bit = 0; bit < bits; ++bit) {
      if (((own[bit / 8] ^ address[bit / 8]) & (0x80 >> bit % 8)) != 0) return false;
    }
    return true;
  }

  const char* first;
  size_t bits;
};

// The blocks that IANA's registries of special-purpose addresses do not call globally reachable,
// and multicast. Of IPv6, only those within the global block are listed, with the tunnels Teredo
// and 6to4.
constexpr Network kSpecialNetworks[] = {
    {"0.0.0.0", 8},      {"10.0.0.0", 8},     {"100.64.0.0", 10}, {"127.0.0.0", 8},
    {"169.254.0.0", 16}, {"172.16.0.0", 12},  {"192.0.0.0", 24},  {"192.0.2.0", 24},
    {"192.88.99.0", 24}, {"192.168.0.0", 16}, {"198.18.0.0", 15}, {"198.51.100.0", 24},
    {"203.0.113.0", 24}, {"224.0.0.0", 3},    {"2001::", 23},     {"2001:db8::", 32},
    {"2002::", 16},      {"3fff::", 20}};
constexpr Network kGlobalV6{"2000::", 3};
// These end in an IPv4 address, which is where they lead.
constexpr Network kV4Mapped{"::ffff:0:0", 96};
constexpr Network kV4Translated{"64:ff9b::", 96};

std::string PartOfUrl(CURLU& url, CURLUPart part) {
  char* text = nullptr;
  curl_url_get(&url, part, &text, CURLU_DEFAULT_PORT);
  const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
  return text == nullptr ? "" : Lower(text);
}

std::string WithoutBrackets(std::string_view host) {
  if (host.ends_with(']') && ConsumePrefix(host, "[")) host.remove_suffix(1);
  return Lower(host);
}

}  // namespace

bool IsPublicAddress(const std::string& address) {
  AddressBytes bytes = BytesOfAddress(address);
  if (kV4Mapped.Holds(bytes) || kV4Translated.Holds(bytes))
    bytes.erase(bytes.begin(), bytes.end() - 4);
  if (bytes.size() != 4 && !kGlobalV6.Holds(bytes)) return false;
  return std::ranges::none_of(kSpecialNetworks,
                              [&](const Network& network) { return network.Holds(bytes); });
}

absl::StatusOr<Destination> DestinationOf(const std::string& url,
                                          const std::vector<std::string>& allowed) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
  const bool is_url =
      IsText(url) && curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) == CURLUE_OK;
  const std::string scheme = PartOfUrl(*parsed, CURLUPART_SCHEME);
  if (!is_url || (scheme != "http" && scheme != "https"))
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "a webhook's URL has the form https://HOST/PATH");
  const std::string host = PartOfUrl(*parsed, CURLUPART_HOST);
  Destination destination{.host = WithoutBrackets(host)};
  const std::string with_port = host + ":" + PartOfUrl(*parsed, CURLUPART_PORT);
  destination.is_allowed = std::ranges::any_of(allowed, [&](const std::string& named) {
    return WithoutBrackets(named) == destination.host || Lower(named) == with_port;
  });
  if (destination.is_allowed) return destination;
  const bool is_local = BytesOfAddress(destination.host).empty()
                            ? host == "localhost" || host.ends_with(".localhost")
                            : !IsPublicAddress(destination.host);
  if (!is_local && scheme == "https") return destination;
  return Fail(v1::ERROR_REASON_BAD_REQUEST,
              "{}; to allow it, start the server with --allow-webhook-host {}",
              is_local ? "the server calls no loopback, link-local or private address"
                       : "without https, the secret URL would cross the network in clear",
              Excerpt(destination.host));
}

}  // namespace fabscope
