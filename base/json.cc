#include "base/json.h"

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include "base/status.h"
#include "base/text.h"

namespace fabscope {

std::string ToJson(const google::protobuf::Message& message, JsonLayout layout) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = layout == JsonLayout::kIndented;
  options.always_print_primitive_fields = true;
  std::string json;
  // Fails only for a value that JSON cannot hold, such as a time past the year 9999.
  if (!google::protobuf::util::MessageToJsonString(message, &json, options).ok()) return "{}";
  return json;
}

std::string JsonString(const std::string& text) {
  google::protobuf::Value value;
  value.set_string_value(text);
  return ToJson(value, JsonLayout::kCompact);
}

absl::Status FromJson(const std::string& json, google::protobuf::Message& message) {
  const auto status = google::protobuf::util::JsonStringToMessage(json, &message);
  if (status.ok()) return absl::OkStatus();
  return Fail(v1::ERROR_REASON_BAD_REQUEST,
              "not a {} in JSON: {}; compare it with the message in proto/fabscope/v1",
              message.GetTypeName(), ToText(status.message().as_string()));
}

}  // namespace fabscope
