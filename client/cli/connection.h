// Calls to the server, with retries.
//
//   ASSIGN_OR_RETURN(const v1::Run run, connection.Call(&v1::RunService::Stub::GetRun, request));
#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/support/sync_stream.h>

#include "base/status.h"
#include "fabscope/v1/file.pb.h"

namespace fabscope::cli {

struct ConnectionOptions {
  std::string server = "127.0.0.1:7410";
  std::string token;
  // PEM certificates to trust in place of the system's.
  std::string ca_file;
  // A proxy or tunnel protects the way to a server without TLS.
  bool allow_plaintext = false;
  // For each call; 0 for none.
  double timeout_s = 0;
};

// Safe to use from several threads.
class Connection {
 public:
  explicit Connection(ConnectionOptions options) : options_(std::move(options)) {}

  // How often a call is repeated, after ever longer pauses, while the server is unavailable. A busy
  // server is waited for in any case.
  void set_retries(int retries) { retries_ = retries; }

  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const Request& request) {
    Stub stub(channel());
    Response response;
    RETURN_IF_ERROR(Attempt([&](grpc::ClientContext& context) {
      return (stub.*method)(&context, request, &response);
    }));
    return response;
  }

  // Never repeated, and cancelled by `stop`.
  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> CallOnce(grpc::Status (Stub::*method)(grpc::ClientContext*,
                                                                 const Request&, Response*),
                                    const Request& request, const std::stop_token& stop) {
    Stub stub(channel());
    Response response;
    RETURN_IF_ERROR(AttemptOnce([&](grpc::ClientContext& context) {
      const std::stop_callback cancel(stop, [&context] { context.TryCancel(); });
      return (stub.*method)(&context, request, &response);
    }));
    return response;
  }

  // Hands `take` the pages of a list. It returns how many items are still wanted, and the next page
  // has at most so many.
  template <typename Stub, typename Request, typename Response, typename Take>
  absl::Status ForEachPage(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                        Response*),
                           Request request, const Take& take) {
    do {
      ASSIGN_OR_RETURN(Response page, Call(method, request));
      request.set_page_token(page.next_page_token());
      request.set_page_size(take(page));
    } while (!request.page_token().empty() && request.page_size() > 0);
    return absl::OkStatus();
  }

  // Fetches every page of a list into one response.
  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> CallForAllPages(grpc::Status (Stub::*method)(grpc::ClientContext*,
                                                                        const Request&, Response*),
                                           Request request) {
    if (request.page_size() == 0) request.set_page_size(1000);
    Response all;
    RETURN_IF_ERROR(ForEachPage(method, request, [&](const Response& page) {
      all.MergeFrom(page);
      return request.page_size();
    }));
    all.clear_next_page_token();
    return all;
  }

  // Not retried once `take` has seen the start.
  template <typename Stub, typename Request>
  absl::Status Stream(std::unique_ptr<grpc::ClientReader<v1::FileChunk>> (Stub::*method)(
                          grpc::ClientContext*, const Request&),
                      const Request& request,
                      const std::function<void(const v1::FileChunk&)>& take) {
    Stub stub(channel());
    bool has_begun = false;
    const auto read = [&](grpc::ClientContext& context) {
      const auto reader = (stub.*method)(&context, request);
      for (v1::FileChunk chunk; reader->Read(&chunk); has_begun = true) take(chunk);
      return reader->Finish();
    };
    absl::Status status = Attempt(read, has_begun);
    const bool broke_off =
        absl::IsCancelled(status) ||
        (absl::IsUnavailable(status) && ReasonOf(status) == v1::ERROR_REASON_UNSPECIFIED);
    if (!has_begun || !broke_off) return status;
    return absl::CancelledError(
        "the download broke off, as it does when the server stops or when nothing is read for a "
        "while; save it to a file, and read that");
  }

 private:
  using Try = std::function<grpc::Status(grpc::ClientContext&)>;

  const std::shared_ptr<grpc::Channel>& channel();
  absl::Status Attempt(const Try& call, const bool& is_too_late = false) const;
  void Pause(std::chrono::duration<double> pause) const;
  absl::Status AttemptOnce(const Try& call) const;

  ConnectionOptions options_;
  int retries_ = 0;
  std::once_flag connected_;
  std::shared_ptr<grpc::Channel> channel_;
};

// Whether the same request may succeed later.
inline bool IsTransient(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) ||
         absl::IsCancelled(status);
}

// The call was not made, because of the connection's options.
inline bool IsMisconfiguration(const absl::Status& status) {
  return absl::IsFailedPrecondition(status) && ReasonOf(status) == v1::ERROR_REASON_UNSPECIFIED;
}

}  // namespace fabscope::cli
