// Protobuf's standard JSON mapping, with defaults printed, as both the gateway and the CLI use it.
#pragma once

#include <string>

#include <absl/status/status.h>
#include <google/protobuf/message.h>

namespace fabscope {

enum class JsonLayout : bool { kCompact, kIndented };

std::string ToJson(const google::protobuf::Message& message, JsonLayout layout);

// With its quotes. `text` is UTF-8.
std::string JsonString(const std::string& text);

// An unknown key is an error, so that a typing mistake does not pass in silence.
absl::Status FromJson(const std::string& json, google::protobuf::Message& message);

}  // namespace fabscope
