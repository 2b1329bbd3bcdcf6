#include "server/service/notices/sender.h"

#include <ctime>

#include <curl/curl.h>
#include <netdb.h>

#include "base/sha256.h"
#include "base/status.h"
#include "server/service/log.h"
#include "server/service/notices/destination.h"
#include "server/service/notices/forms.h"
#include "server/service/upkeep.h"

namespace fabscope {
namespace {

// The pauses between them grow from 2 s to 9 hours.
constexpr int64_t kMostDeliveryTries = 9;
// NOLINTNEXTLINE(google-runtime-int): libcurl's options take a long.
using CurlNumber = long;
constexpr CurlNumber kTrySeconds = 10;

struct SocketGuard {
  bool allows_any = false;
  bool has_refused = false;
};

// Checks the very address that is connected to, whatever a name resolved to before.
curl_socket_t OpenIfPublic(void* state, curlsocktype /*purpose*/, curl_sockaddr* address) {
  auto& guard = *static_cast<SocketGuard*>(state);
  std::array<char, NI_MAXHOST> text{};
  getnameinfo(&address->addr, address->addrlen, text.data(), text.size(), nullptr, 0,
              NI_NUMERICHOST);
  if (guard.allows_any || IsPublicAddress(text.data()))
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
  guard.has_refused = true;
  return CURL_SOCKET_BAD;
}

size_t DiscardAnswer(char* /*bytes*/, size_t size, size_t count, void* /*state*/) {
  return size * count;
}

using CurlHeaders = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

CurlHeaders HeadersOfNotice(const DeliveryClaim& claim) {
  // The same in every try, and unlike that of any other database's notice.
  const std::string id =
      "msg_" + Sha256::HexOf(fmt::format("{} {}", claim.secret, claim.id)).substr(0, 32);
  const int64_t now = std::time(nullptr);
  curl_slist* headers = nullptr;
  for (const std::string& header :
       {std::string("Content-Type: application/json"), std::string("Expect:"), "webhook-id: " + id,
        fmt::format("webhook-timestamp: {}", now),
        "webhook-signature: " + SignatureOf(claim.secret, id, now, claim.body)})
    headers = curl_slist_append(headers, header.c_str());
  return {headers, curl_slist_free_all};
}

// The result holds nothing of the URL's path, nor of the receiver's answer but its status.
TryOutcome PostNotice(const Backend& backend, const DeliveryClaim& claim) {
  const absl::StatusOr<Destination> destination = DestinationOf(claim.url, backend.webhook_hosts);
  if (!destination.ok()) return {v1::DELIVERY_STATE_FAILED, MessageOf(destination.status())};
  SocketGuard guard{.allows_any = destination->is_allowed};
  const CurlHeaders headers = HeadersOfNotice(claim);
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  const auto set = [&](CURLoption option, auto value) {
    curl_easy_setopt(curl.get(), option, value);
  };
  set(CURLOPT_URL, claim.url.c_str());
  // Behind a proxy, the guard would see only the proxy's address.
  set(CURLOPT_PROXY, "");
  set(CURLOPT_OPENSOCKETFUNCTION, &OpenIfPublic);
  set(CURLOPT_OPENSOCKETDATA, &guard);
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_USERAGENT, "fabscope/" FABSCOPE_VERSION);
  set(CURLOPT_POSTFIELDS, claim.body.c_str());
  set(CURLOPT_WRITEFUNCTION, &DiscardAnswer);
  set(CURLOPT_TIMEOUT, kTrySeconds);
  set(CURLOPT_NOSIGNAL, CurlNumber{1});
  const CURLcode code = curl_easy_perform(curl.get());
  CurlNumber status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status / 100 == 2) return {v1::DELIVERY_STATE_DELIVERED, fmt::format("HTTP {}", status)};
  if (status / 100 == 3)
    return {v1::DELIVERY_STATE_FAILED, fmt::format("HTTP {}; no redirect is followed", status)};
  if (status != 0) return {v1::DELIVERY_STATE_FAILED, fmt::format("HTTP {}", status)};
  if (!guard.has_refused) return {v1::DELIVERY_STATE_FAILED, curl_easy_strerror(code)};
  return {v1::DELIVERY_STATE_FAILED, fmt::format("the name has a private address; to allow it, "
                                                 "start the server with --allow-webhook-host {}",
                                                 destination->host)};
}

// False if nothing was due.
absl::StatusOr<bool> DeliverNext(Backend& backend, Database& database) {
  ASSIGN_OR_RETURN(const std::optional<DeliveryClaim> claim, ClaimDelivery(database));
  if (!claim) return false;
  RETURN_IF_ERROR(TryDelivery(backend, *claim, /*may_retry=*/true).status());
  return true;
}

}  // namespace

absl::StatusOr<v1::Delivery> TryDelivery(Backend& backend, const DeliveryClaim& claim,
                                         bool may_retry) {
  TryOutcome outcome = PostNotice(backend, claim);
  const bool has_failed = outcome.state == v1::DELIVERY_STATE_FAILED;
  (has_failed ? LogWarning : LogInfo)(has_failed ? "notice_failed" : "notice_delivered",
                                      {{"delivery", claim.id}, {"result", outcome.result}});
  if (has_failed && may_retry && claim.tries < kMostDeliveryTries) {
    outcome.state = v1::DELIVERY_STATE_PENDING;
    outcome.pause_seconds = int64_t{1} << (2 * claim.tries - 1);
  }
  // Also while the server stops, or the notice would be sent again; but without holding that up
  // long.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(kTrySeconds);
  Database briefly = backend.database.Until(
      Cancellation([deadline] { return std::chrono::steady_clock::now() > deadline; }));
  return RecordTry(briefly, claim.id, outcome);
}

void DeliverUntilStopped(Backend& backend, const std::stop_token& stop) {
  Database stoppable =
      backend.database.Until(Cancellation([&stop] { return stop.stop_requested(); }));
  WorkUntilStopped([&] { return DeliverNext(backend, stoppable); }, stop);
}

}  // namespace fabscope
