#pragma once

#include <utility>

#include <boost/asio/use_awaitable.hpp>
#include <grpcpp/generic/generic_stub.h>

#include "base/grpc_status.h"
#include "server/api/connect_protocol.h"
#include "server/api/gate.h"
#include "server/api/local_owner.h"

namespace fabscope::gateway {

namespace asio = boost::asio;
using asio::awaitable;
using asio::use_awaitable;

// What the gateway knows of who sent a request.
struct HttpCaller {
  std::string_view credentials;
  bool names_foreign_host = false;
  bool is_owner = false;
};

// One gRPC call whose steps a coroutine awaits. Each step's tag is a Resume on the heap.
class RelayedCall {
 public:
  using Resume = std::function<void(bool)>;

  RelayedCall(const ConnectCall& call, const HttpCaller& caller) {
    if (caller.names_foreign_host) context_.AddMetadata(kForeignHostHeader, "1");
    if (caller.is_owner) context_.AddMetadata(kOwnerHeader, OwnerPassword());
    if (call.timeout) context_.set_deadline(std::chrono::system_clock::now() + *call.timeout);
    if (!caller.credentials.empty())
      context_.AddMetadata("authorization", std::string(caller.credentials));
  }

  // For a method with one answer. It takes one step in place of four, and on a busy machine each
  // step waits for a core.
  awaitable<absl::StatusOr<std::string>> CallOnce(grpc::GenericStub& stub,
                                                  grpc::CompletionQueue& queue,
                                                  const ConnectCall& call) {
    const auto reader = stub.PrepareUnaryCall(&context_, call.path, BufferOf(call), &queue);
    reader->StartCall();
    grpc::ByteBuffer answer;
    grpc::Status status;
    co_await Step([&](void* tag) { reader->Finish(&answer, &status, tag); });
    if (!status.ok()) co_return StatusOfCall(status, context_);
    co_return BytesOf(answer).value_or("");
  }

  awaitable<void> Start(grpc::GenericStub& stub, grpc::CompletionQueue& queue,
                        const ConnectCall& call) {
    stream_ = stub.PrepareCall(&context_, call.path, &queue);
    const grpc::ByteBuffer request = BufferOf(call);
    co_await Step([&](void* tag) { stream_->StartCall(tag); });
    co_await Step([&](void* tag) { stream_->WriteLast(request, {}, tag); });
  }

  // Nothing after the last message.
  awaitable<std::optional<std::string>> Read() {
    grpc::ByteBuffer buffer;
    const bool read = co_await Step([&](void* tag) { stream_->Read(&buffer, tag); });
    if (!read) co_return std::nullopt;
    co_return BytesOf(buffer);
  }

  awaitable<absl::Status> Finish() {
    grpc::Status status;
    co_await Step([&](void* tag) { stream_->Finish(&status, tag); });
    co_return StatusOfCall(status, context_);
  }

  void Cancel() { context_.TryCancel(); }

 private:
  static grpc::ByteBuffer BufferOf(const ConnectCall& call) {
    const grpc::Slice slice(call.request);
    return {&slice, 1};
  }

  static std::optional<std::string> BytesOf(const grpc::ByteBuffer& buffer) {
    grpc::Slice slice;
    if (!buffer.DumpToSingleSlice(&slice).ok()) return std::nullopt;
    return std::string(slice.begin(), slice.end());
  }

  template <typename Begin>
  static awaitable<bool> Step(Begin begin) {
    return asio::async_initiate<decltype(use_awaitable), void(bool)>(
        [begin](auto handler) {
          auto waiting = std::make_shared<decltype(handler)>(std::move(handler));
          begin(new Resume([waiting](bool ok) { (*waiting)(ok); }));
        },
        use_awaitable);
  }

  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
};

}  // namespace fabscope::gateway
