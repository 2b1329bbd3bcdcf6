#include "server/api/connect_protocol.h"

#include <map>

#include <absl/strings/escaping.h>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/struct.pb.h>

#include "base/json.h"
#include "base/status.h"
#include "base/text.h"
#include "fabscope/v1/dashboard.pb.h"
#include "fabscope/v1/file.pb.h"
#include "server/api/web_pages.h"

namespace fabscope {
namespace {

namespace protobuf = google::protobuf;

constexpr size_t kEnvelopeBytes = 5;
constexpr char kEndOfStreamFlag = 2;

std::unique_ptr<protobuf::Message> NewMessage(const protobuf::Descriptor* type) {
  return std::unique_ptr<protobuf::Message>(
      protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

std::string Enveloped(char flags, std::string_view payload) {
  std::string bytes(1, flags);
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(payload.size() >> shift);
  return bytes.append(payload);
}

protobuf::Struct ErrorObject(const absl::Status& error) {
  protobuf::Struct object;
  const std::string code =
      absl::IsCancelled(error) ? "canceled" : Lower(absl::StatusCodeToString(error.code()));
  (*object.mutable_fields())["code"].set_string_value(code);
  (*object.mutable_fields())["message"].set_string_value(ToText(MessageOf(error), 4096));
  return object;
}

unsigned HttpStatusOf(absl::StatusCode code) {
  using enum absl::StatusCode;
  static const std::map<absl::StatusCode, unsigned> kStatuses = {
      {kCancelled, 499},         {kInvalidArgument, 400},    {kDeadlineExceeded, 504},
      {kNotFound, 404},          {kAlreadyExists, 409},      {kPermissionDenied, 403},
      {kResourceExhausted, 429}, {kFailedPrecondition, 400}, {kAborted, 409},
      {kOutOfRange, 400},        {kUnimplemented, 501},      {kUnavailable, 503},
      {kUnauthenticated, 401}};
  return kStatuses.contains(code) ? kStatuses.at(code) : 500;
}

HttpAnswer Refusal(unsigned status, const std::string& message) {
  HttpAnswer answer = ErrorAnswer(MakeError(v1::ERROR_REASON_BAD_REQUEST, message));
  answer.status = status;
  return answer;
}

const protobuf::MethodDescriptor* FindMethod(std::string_view path) {
  const std::vector<std::string_view> parts = Split(path, '/');
  if (parts.size() != 3 ||
      !(parts[1].starts_with("fabscope.v1.") || path == "/grpc.health.v1.Health/Check")) {
    return nullptr;
  }
  return protobuf::DescriptorPool::generated_pool()->FindMethodByName(
      fmt::format("{}.{}", parts[1], parts[2]));
}

std::optional<HttpAnswer> ReadGet(const boost::urls::url_view& url, ConnectCall& call) {
  if (call.method->options().idempotency_level() != protobuf::MethodOptions::NO_SIDE_EFFECTS &&
      call.method->name() != "Check") {
    HttpAnswer answer = Refusal(405, "this method changes something, so it takes only POST");
    answer.headers.emplace_back("Allow", "POST");
    return answer;
  }
  std::map<std::string, std::string> query = {{"encoding", "json"}};
  for (const boost::urls::param_pct_view parameter : url.encoded_params()) {
    query[parameter.key.decode()] =
        parameter.value.decode(boost::urls::encoding_opts(/*space_as_plus_=*/true));
  }
  call.json = query["encoding"] == "json";
  if (!call.json && query["encoding"] != "proto")
    return Refusal(415, "the encoding is json or proto");
  call.request = query["message"];
  if (query["base64"] == "1" && !absl::WebSafeBase64Unescape(query["message"], &call.request)) {
    return Refusal(400, "the message is not URL-safe base64");
  }
  if (call.method->server_streaming()) call.shape = ConnectCall::Shape::kDownload;
  return std::nullopt;
}

std::optional<HttpAnswer> ReadPost(const HttpRequest& request, ConnectCall& call) {
  const bool streams = call.method->server_streaming();
  const std::string prefix = streams ? "application/connect+" : "application/";
  const std::string type = Lower(Trim(Split(request.content_type, ';').front()));
  call.json = type == prefix + "json";
  if (!call.json && type != prefix + "proto") {
    return Refusal(415, fmt::format("send `Content-Type: {0}json` or `{0}proto`", prefix));
  }
  if (!request.content_encoding.empty() && request.content_encoding != "identity") {
    return ErrorAnswer(
        absl::UnimplementedError("compressed requests are not supported; use identity"));
  }
  call.request = request.body;
  if (!streams) return std::nullopt;
  call.shape = ConnectCall::Shape::kStream;
  call.request.erase(0, kEnvelopeBytes);
  if (Enveloped(0, call.request) == request.body) return std::nullopt;
  // The protocol gives every error of a stream at its end, under the status 200.
  HttpAnswer answer = AnswerHead(call, "");
  answer.body = EncodeEndOfStream(Fail(v1::ERROR_REASON_BAD_REQUEST,
                                       "the body must be one uncompressed message in an envelope"));
  return answer;
}

// Nothing unless the path is /projects/P/badge.svg.
std::optional<ConnectCall> CallForBadge(const boost::urls::url_view& url) {
  const std::string path = url.path();
  std::string_view project = path;
  if (!ConsumePrefix(project, "/projects/") || !ConsumeSuffix(project, "/badge.svg") ||
      Contains(project, "/"))
    return std::nullopt;
  v1::GetBadgeRequest request;
  request.set_parent("projects/" + ToText(project));
  for (const boost::urls::param_pct_view parameter : url.encoded_params()) {
    if (parameter.key == "test")
      request.set_test(
          ToText(parameter.value.decode(boost::urls::encoding_opts(/*space_as_plus_=*/true))));
  }
  constexpr const char* kMethod = "/fabscope.v1.DashboardService/GetBadge";
  return ConnectCall{.path = kMethod,
                     .method = FindMethod(kMethod),
                     .shape = ConnectCall::Shape::kDownload,
                     .is_image = true,
                     .request = request.SerializeAsString()};
}

}  // namespace

std::variant<ConnectCall, HttpAnswer> RouteRequest(const HttpRequest& request) {
  const auto url = boost::urls::parse_origin_form(request.target);
  // Browsers leave brackets and the like as they are typed, and the page reads its own parameters.
  const bool is_for_page = request.verb == "GET" && !request.target.starts_with("/fabscope.");
  if (!url && is_for_page)
    return AnswerWithPage(std::string(request.target.substr(0, request.target.find('?'))),
                          request.accept);
  if (!url) return Refusal(400, "the URL is malformed; percent-encode the message");
  if (request.verb != "GET" && request.verb != "POST") {
    HttpAnswer answer = Refusal(405, "use GET or POST");
    answer.headers.emplace_back("Allow", "GET, POST");
    return answer;
  }
  if (std::optional<ConnectCall> badge = CallForBadge(*url)) return *std::move(badge);
  ConnectCall call{.path = url->path()};
  call.method = FindMethod(call.path);
  if (call.method == nullptr) return AnswerWithPage(call.path, request.accept);
  if (auto refusal = request.verb == "GET" ? ReadGet(*url, call) : ReadPost(request, call))
    return *std::move(refusal);
  if (!request.timeout_ms.empty()) {
    const int64_t timeout = ParseInt(request.timeout_ms).value_or(0);
    if (timeout <= 0 || request.timeout_ms.size() > 10)
      return Refusal(400, "Connect-Timeout-Ms is a positive number of up to 10 digits");
    call.timeout = std::chrono::milliseconds(timeout);
  }
  const std::unique_ptr<protobuf::Message> message = NewMessage(call.method->input_type());
  if (!call.json) {
    if (message->ParseFromString(call.request)) return call;
    return Refusal(400, fmt::format("the body is not a {}", message->GetTypeName()));
  }
  const absl::Status parsed = FromJson(call.request.empty() ? "{}" : call.request, *message);
  if (!parsed.ok()) return ErrorAnswer(parsed);
  call.request = message->SerializeAsString();
  return call;
}

HttpAnswer ErrorAnswer(const absl::Status& error) {
  HttpAnswer answer{.status = HttpStatusOf(error.code()),
                    .headers = {{"Content-Type", "application/json"}},
                    .body = ToJson(ErrorObject(error), JsonLayout::kCompact)};
  if (ReasonOf(error) != v1::ERROR_REASON_UNSPECIFIED) {
    answer.headers.emplace_back("Trailer-Fabscope-Reason", v1::ErrorReason_Name(ReasonOf(error)));
  }
  return answer;
}

HttpAnswer AnswerHead(const ConnectCall& call, const std::string& first_message) {
  if (call.shape != ConnectCall::Shape::kDownload) {
    return {.headers = {{"Content-Type",
                         fmt::format("application/{}{}",
                                     call.shape == ConnectCall::Shape::kStream ? "connect+" : "",
                                     call.json ? "json" : "proto")}}};
  }
  if (call.is_image)
    return {.headers = {{"Content-Type", "image/svg+xml"}, {"Cache-Control", "no-store"}}};
  v1::FileChunk chunk;
  chunk.ParseFromString(first_message);
  return {.headers = {{"Content-Type", "application/octet-stream"},
                      {"Content-Disposition",
                       "attachment; filename*=UTF-8''" +
                           boost::urls::encode(chunk.filename(), boost::urls::unreserved_chars)}}};
}

std::string EncodeMessage(const ConnectCall& call, std::string message) {
  if (call.shape == ConnectCall::Shape::kDownload) {
    v1::FileChunk chunk;
    chunk.ParseFromString(message);
    return std::move(*chunk.mutable_data());
  }
  if (call.json) {
    const std::unique_ptr<protobuf::Message> parsed = NewMessage(call.method->output_type());
    parsed->ParseFromString(message);
    message = ToJson(*parsed, JsonLayout::kCompact);
  }
  return call.shape == ConnectCall::Shape::kStream ? Enveloped(0, message) : message;
}

std::string EncodeEndOfStream(const absl::Status& outcome) {
  protobuf::Struct end;
  if (!outcome.ok()) {
    *(*end.mutable_fields())["error"].mutable_struct_value() = ErrorObject(outcome);
    protobuf::Struct& metadata = *(*end.mutable_fields())["metadata"].mutable_struct_value();
    (*metadata.mutable_fields())[kReasonTrailer]
        .mutable_list_value()
        ->add_values()
        ->set_string_value(v1::ErrorReason_Name(ReasonOf(outcome)));
  }
  return Enveloped(kEndOfStreamFlag, ToJson(end, JsonLayout::kCompact));
}

}  // namespace fabscope
