// The Connect protocol (connectrpc.com/docs/protocol): what an HTTP request asks of a gRPC method,
// and how the answer is written. Knows no method by name, and does no I/O.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <absl/status/statusor.h>
#include <google/protobuf/descriptor.h>

namespace fabscope {

struct HttpRequest {
  std::string_view verb;
  std::string_view target;
  std::string_view host;
  std::string_view origin;
  std::string_view authorization;
  std::string_view cookies;
  std::string_view accept;
  std::string_view content_type;
  std::string_view content_encoding;
  std::string_view timeout_ms;
  std::string_view body;
};

struct HttpAnswer {
  unsigned status = 200;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
};

struct ConnectCall {
  enum class Shape : uint8_t {
    kUnary,
    // Messages in envelopes, then one with the outcome.
    kStream,
    // The joined data of a stream of FileChunk, for a browser to save.
    kDownload,
  };

  // Such as `/fabscope.v1.RunService/GetRun`.
  std::string path;
  const google::protobuf::MethodDescriptor* method = nullptr;
  Shape shape = Shape::kUnary;
  // Of a download: it is SVG that the server drew, for a browser to show.
  bool is_image = false;
  bool json = true;
  // Serialized.
  std::string request;
  std::optional<std::chrono::milliseconds> timeout;
};

// The call to make, or else the answer that ends the request.
std::variant<ConnectCall, HttpAnswer> RouteRequest(const HttpRequest& request);

HttpAnswer ErrorAnswer(const absl::Status& error);

// The head of a successful answer, given its first serialized message.
HttpAnswer AnswerHead(const ConnectCall& call, const std::string& first_message);

// The bytes of the body for one serialized message.
std::string EncodeMessage(const ConnectCall& call, std::string message);

// The last bytes of a kStream body.
std::string EncodeEndOfStream(const absl::Status& outcome);

}  // namespace fabscope
