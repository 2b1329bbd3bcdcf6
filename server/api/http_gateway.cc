#include "server/api/http_gateway.h"

#include <thread>

#include <boost/asio/detached.hpp>

#include "base/status.h"
#include "server/api/http_connection.h"

namespace fabscope {
namespace gateway {
namespace {

// One thread runs all connections, and another hands it the steps that gRPC completes. JSON takes
// longer to write than most answers take to find, so a pool of threads does that.
class BeastGateway : public HttpGateway {
 public:
  BeastGateway(const ListenAddress& address, std::unique_ptr<asio::ssl::context> tls,
               const Limits& limits, const Telemetry& telemetry)
      : tls_(std::move(tls)),
        shared_{limits, telemetry},
        acceptor_(io_, tcp::endpoint(asio::ip::make_address(address.host), address.port)) {}
  BeastGateway(const BeastGateway&) = delete;
  BeastGateway& operator=(const BeastGateway&) = delete;

  ~BeastGateway() override {
    io_.stop();
    if (connections_.joinable()) connections_.join();
    shared_.queue.Shutdown();
    if (completions_.joinable()) completions_.join();
  }

  uint16_t port() const override { return acceptor_.local_endpoint().port(); }

  void Serve(std::shared_ptr<grpc::Channel> channel) override {
    shared_.stub = std::make_unique<grpc::GenericStub>(std::move(channel));
    asio::co_spawn(io_, Accept(), asio::detached);
    connections_ = std::thread([this] { io_.run(); });
    completions_ = std::thread([this] {
      void* tag = nullptr;
      bool ok = false;
      while (shared_.queue.Next(&tag, &ok)) {
        asio::post(
            io_,
            [resume = std::unique_ptr<RelayedCall::Resume>(static_cast<RelayedCall::Resume*>(tag)),
             ok] { (*resume)(ok); });
      }
    });
  }

  void Drain(std::chrono::system_clock::time_point deadline) override {
    shared_.calls.Drain(deadline);
  }

 private:
  awaitable<void> Accept() {
    asio::steady_timer pause(io_);
    while (true) {
      auto accepted = co_await acceptor_.async_accept(asio::as_tuple(use_awaitable));
      if (!std::get<0>(accepted)) {
        asio::co_spawn(io_, ServeConnection(std::get<1>(std::move(accepted))), asio::detached);
        continue;
      }
      // Out of descriptors, until some connection ends.
      pause.expires_after(std::chrono::milliseconds(100));
      co_await pause.async_wait(use_awaitable);
    }
  }

  awaitable<void> ServeConnection(tcp::socket socket) {
    socket.set_option(tcp::no_delay(true));
    // Otherwise Linux queues megabytes for a reader that has stopped, and hides a slow one's
    // progress.
    constexpr int kMaxUnsentBytes = 256 << 10;
    setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &kMaxUnsentBytes,
               sizeof(kMaxUnsentBytes));
    HttpConnection connection(std::move(socket), tls_.get(), shared_, encoders_);
    co_await connection.ServeRequests();
  }

  std::unique_ptr<asio::ssl::context> tls_;
  GatewayParts shared_;
  asio::io_context io_{1};
  asio::thread_pool encoders_;
  tcp::acceptor acceptor_;
  std::thread connections_;
  std::thread completions_;
};

// Null without TLS.
absl::StatusOr<std::unique_ptr<asio::ssl::context>> TlsContextOf(const ListenAddress& address) {
  if (!address.tls) return nullptr;
  try {
    auto context = std::make_unique<asio::ssl::context>(asio::ssl::context::tls_server);
    SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
    context->use_certificate_chain(asio::buffer(address.tls->certificates));
    context->use_private_key(asio::buffer(address.tls->key), asio::ssl::context::pem);
    return context;
  } catch (const boost::system::system_error& error) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "TLS needs a certificate and its unencrypted key, both in PEM: {}",
                error.code().message());
  }
}

}  // namespace
}  // namespace gateway

absl::StatusOr<std::unique_ptr<HttpGateway>> HttpGateway::Listen(const ListenAddress& address,
                                                                 const Limits& limits,
                                                                 const Telemetry& telemetry) {
  ASSIGN_OR_RETURN(auto tls, gateway::TlsContextOf(address));
  try {
    return std::make_unique<gateway::BeastGateway>(address, std::move(tls), limits, telemetry);
  } catch (const boost::system::system_error& error) {
    return Fail(v1::ERROR_REASON_INTERNAL,
                "cannot listen on {}: {}; choose another port with --http", address.Text(),
                error.code().message());
  }
}

}  // namespace fabscope
