// A connection with or without TLS, as one type for Beast to read and write.
#pragma once

#include <memory>
#include <utility>

#include <boost/asio/ssl.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/ssl/ssl_stream.hpp>

namespace fabscope {

class HttpStream {
 public:
  using executor_type = boost::beast::tcp_stream::executor_type;
  using Tls = boost::beast::ssl_stream<boost::beast::tcp_stream&>;

  // `context` is null for plain HTTP.
  HttpStream(boost::asio::ip::tcp::socket socket, boost::asio::ssl::context* context)
      : tcp_(std::move(socket)) {
    if (context != nullptr) tls_ = std::make_unique<Tls>(tcp_, *context);
  }
  HttpStream(const HttpStream&) = delete;
  HttpStream& operator=(const HttpStream&) = delete;

  boost::beast::tcp_stream& tcp() { return tcp_; }
  // Null for plain HTTP.
  Tls* tls() { return tls_.get(); }

  // NOLINTBEGIN(readability-identifier-naming): Asio's names.
  executor_type get_executor() { return tcp_.get_executor(); }

  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    if (tls_ != nullptr) return tls_->async_read_some(buffers, std::forward<Handler>(handler));
    tcp_.async_read_some(buffers, std::forward<Handler>(handler));
  }

  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    if (tls_ != nullptr) return tls_->async_write_some(buffers, std::forward<Handler>(handler));
    tcp_.async_write_some(buffers, std::forward<Handler>(handler));
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  boost::beast::tcp_stream tcp_;
  std::unique_ptr<Tls> tls_;
};

}  // namespace fabscope
