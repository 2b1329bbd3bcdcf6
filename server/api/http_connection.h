// One HTTP connection: reads its requests, relays each, and writes the answers. A header, since
// Beast takes as long to compile for each further file that uses it.
#pragma once

#include <utility>

#include <absl/strings/ascii.h>
#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <poll.h>

#include "base/loopback.h"
#include "base/status.h"
#include "base/text.h"
#include "server/api/addresses.h"
#include "server/api/http_load.h"
#include "server/api/http_stream.h"
#include "server/api/plain_routes.h"
#include "server/api/relayed_call.h"

namespace fabscope::gateway {

namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;

// For a whole request to arrive, and for each stretch of an answer to leave.
inline constexpr auto kPatience = std::chrono::seconds(60);
// So many bodies of the largest size may be in memory at once.
inline constexpr int64_t kLargestBodies = 16;

inline awaitable<std::string> Encode(const ConnectCall& call, std::string message) {
  co_return EncodeMessage(call, std::move(message));
}

inline ListenAddress AddressOf(const tcp::endpoint& endpoint) {
  return {.host = endpoint.address().to_string(), .port = endpoint.port()};
}

// What a gateway's connections have in common.
struct GatewayParts {
  const Limits limits;
  const Telemetry& telemetry;
  grpc::CompletionQueue queue;
  std::unique_ptr<grpc::GenericStub> stub;
  RunningCalls calls;
  int64_t body_bytes = 0;
};

class HttpConnection {
 public:
  HttpConnection(tcp::socket socket, asio::ssl::context* tls, GatewayParts& shared,
                 asio::thread_pool& encoders)
      : is_owners_(IsOwnersConnection(AddressOf(socket.remote_endpoint()),
                                      AddressOf(socket.local_endpoint()))),
        watch_(socket.get_executor()),
        stream_(std::move(socket), tls),
        shared_(shared),
        encoders_(encoders) {}

  awaitable<void> ServeRequests() {
    if (stream_.tls() != nullptr) {
      stream_.tcp().expires_after(kPatience);
      const auto shaken = co_await stream_.tls()->async_handshake(asio::ssl::stream_base::server,
                                                                  asio::as_tuple(use_awaitable));
      keep_alive_ = !std::get<0>(shaken);
    }
    while (keep_alive_) {
      http::request_parser<http::string_body> parser;
      parser.body_limit(shared_.limits.request_bytes);
      parser.header_limit(64 << 10);
      BodyShare share(shared_.body_bytes);
      const beast::error_code error = co_await Receive(parser, share);
      keep_alive_ = !error && parser.get().keep_alive();
      if (!error) {
        co_await Answer(parser.get());
      } else if (error == http::error::body_limit || error == http::error::header_limit) {
        HttpAnswer answer = ErrorAnswer(Fail(v1::ERROR_REASON_LIMIT_EXCEEDED,
                                             "the request is too large; a body may have {}",
                                             ByteSize(shared_.limits.request_bytes)));
        answer.status = 413;
        co_await Send(std::move(answer));
      } else if (error == asio::error::no_buffer_space) {
        co_await SendBusy("the server is busy with other large requests; try again shortly");
      }
    }
  }

 private:
  using Request = http::request<http::string_body>;

  awaitable<beast::error_code> Receive(http::request_parser<http::string_body>& parser,
                                       BodyShare& share) {
    stream_.tcp().expires_after(kPatience);
    const auto head =
        co_await http::async_read_header(stream_, buffer_, parser, asio::as_tuple(use_awaitable));
    if (std::get<0>(head)) co_return std::get<0>(head);
    if (beast::iequals(parser.get()[http::field::expect], "100-continue")) {
      co_await Write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    while (!parser.is_done()) {
      const auto read =
          co_await http::async_read_some(stream_, buffer_, parser, asio::as_tuple(use_awaitable));
      if (std::get<0>(read)) co_return std::get<0>(read);
      if (!share.GrowTo(std::ssize(parser.get().body()),
                        kLargestBodies * shared_.limits.request_bytes))
        co_return asio::error::no_buffer_space;
    }
    co_return beast::error_code();
  }

  awaitable<void> SendBusy(const char* message) {
    keep_alive_ = false;
    co_await Send(ErrorAnswer(MakeError(v1::ERROR_REASON_BUSY, message)));
  }

  std::variant<ConnectCall, HttpAnswer> Route(const HttpRequest& request,
                                              std::string_view credentials) const {
    if (const absl::Status own = CheckOrigin(request.host, request.origin); !own.ok())
      return ErrorAnswer(own);
    // gRPC aborts the process on metadata that is not printable ASCII.
    if (!std::ranges::all_of(credentials, absl::ascii_isprint))
      return ErrorAnswer(Fail(v1::ERROR_REASON_BAD_REQUEST, "the token is not ASCII"));
    if (std::optional<HttpAnswer> answer = AnswerPlainRoute(request, shared_.telemetry))
      return *std::move(answer);
    return RouteRequest(request);
  }

  awaitable<void> Answer(const Request& request) {
    const HttpRequest parts{request.method_string(),
                            request.target(),
                            request[http::field::host],
                            request[http::field::origin],
                            request[http::field::authorization],
                            request[http::field::cookie],
                            request[http::field::accept],
                            request[http::field::content_type],
                            request[http::field::content_encoding],
                            request["Connect-Timeout-Ms"],
                            request.body()};
    const std::string credentials = AuthorizationOf(parts);
    std::variant<ConnectCall, HttpAnswer> route = Route(parts, credentials);
    if (const ConnectCall* call = std::get_if<ConnectCall>(&route)) {
      const RunningCalls::Held running = shared_.calls.Begin();
      if (running == nullptr)
        co_return co_await SendBusy("the server is stopping; try again shortly");
      const HttpCaller caller{.credentials = credentials,
                              .names_foreign_host = !NamesLoopback(parts.host),
                              .is_owner = is_owners_};
      co_await Relay(*call, std::make_shared<RelayedCall>(*call, caller));
    } else {
      keep_alive_ = keep_alive_ && request.method() != http::verb::head;
      co_await Send(std::get<HttpAnswer>(std::move(route)));
    }
  }

  awaitable<void> Relay(const ConnectCall& call, std::shared_ptr<RelayedCall> relayed) {
    CancelOnHangUp(relayed);
    if (call.shape == ConnectCall::Shape::kUnary) co_return co_await RelayOnce(call, *relayed);
    co_await relayed->Start(*shared_.stub, shared_.queue, call);
    std::optional<std::string> message = co_await relayed->Read();
    HttpAnswer answer = AnswerHead(call, message.value_or(""));
    if (message || call.shape == ConnectCall::Shape::kStream)
      co_return co_await SendStream(call, *relayed, std::move(answer), std::move(message));
    const absl::Status outcome = co_await relayed->Finish();
    if (!outcome.ok()) answer = ErrorAnswer(outcome);
    co_await Send(std::move(answer));
  }

  awaitable<void> RelayOnce(const ConnectCall& call, RelayedCall& relayed) {
    absl::StatusOr<std::string> message =
        co_await relayed.CallOnce(*shared_.stub, shared_.queue, call);
    if (!message.ok()) co_return co_await Send(ErrorAnswer(message.status()));
    HttpAnswer answer = AnswerHead(call, *message);
    awaitable<std::string> encoding = Encode(call, *std::move(message));
    answer.body = co_await asio::co_spawn(encoders_, std::move(encoding), use_awaitable);
    co_await Send(std::move(answer));
  }

  // Waiting for the socket would not do: it also wakes for TLS's last record, or a next request.
  void CancelOnHangUp(const std::shared_ptr<RelayedCall>& relayed) {
    watch_.expires_after(std::chrono::milliseconds(100));
    watch_.async_wait([this, weak = std::weak_ptr(relayed)](beast::error_code error) {
      const std::shared_ptr<RelayedCall> running = weak.lock();
      if (error || running == nullptr) return;
      pollfd hang_up{.fd = stream_.tcp().socket().native_handle(), .events = POLLRDHUP};
      poll(&hang_up, 1, 0) > 0 ? running->Cancel() : CancelOnHangUp(running);
    });
  }

  awaitable<void> SendStream(const ConnectCall& call, RelayedCall& relayed, HttpAnswer head,
                             std::optional<std::string> message) {
    http::response<http::string_body> response = ResponseOf(std::move(head));
    response.chunked(true);
    bool connected = co_await Write((std::ostringstream() << response.base()).str());
    while (message) {
      if (connected) connected = co_await Write(Chunk(EncodeMessage(call, *std::move(message))));
      if (!connected) relayed.Cancel();
      message = co_await relayed.Read();
    }
    const absl::Status outcome = co_await relayed.Finish();
    // A download has no way to carry an error but to break off.
    const bool framed = call.shape == ConnectCall::Shape::kStream;
    keep_alive_ = keep_alive_ && (framed || outcome.ok());
    if (connected && framed) co_await Write(Chunk(EncodeEndOfStream(outcome)));
    if (connected && (framed || outcome.ok()))
      co_await Write(beast::buffers_to_string(http::make_chunk_last()));
  }

  // A chunk of no bytes would end the body.
  static std::string Chunk(const std::string& bytes) {
    return bytes.empty() ? "" : beast::buffers_to_string(http::make_chunk(asio::buffer(bytes)));
  }

  http::response<http::string_body> ResponseOf(HttpAnswer answer) const {
    http::response<http::string_body> response(static_cast<http::status>(answer.status), 11,
                                               std::move(answer.body));
    response.set("X-Content-Type-Options", "nosniff");
    response.set(http::field::cache_control, "no-store");
    for (const auto& [name, value] : answer.headers) response.set(name, value);
    response.keep_alive(keep_alive_);
    return response;
  }

  awaitable<void> Send(HttpAnswer answer) {
    http::response<http::string_body> response = ResponseOf(std::move(answer));
    response.prepare_payload();
    co_await Write((std::ostringstream() << response).str());
  }

  awaitable<bool> Write(std::string bytes) {
    stream_.tcp().expires_after(kPatience);
    const auto written =
        co_await asio::async_write(stream_, asio::buffer(bytes), asio::as_tuple(use_awaitable));
    keep_alive_ = keep_alive_ && !std::get<0>(written);
    co_return !std::get<0>(written);
  }

  const bool is_owners_;
  asio::steady_timer watch_;
  HttpStream stream_;
  beast::flat_buffer buffer_;
  GatewayParts& shared_;
  asio::thread_pool& encoders_;
  bool keep_alive_ = true;
};

}  // namespace fabscope::gateway
