// Lenient reading of JSON in which any member may be missing or of another type.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>
#include <simdjson.h>

namespace fabscope {

// A value inside a parsed document, or nothing. Valid until its parser is used again.
class Json {
 public:
  // Text that is not JSON is an UNREADABLE_FILE error.
  static absl::StatusOr<Json> Parse(simdjson::dom::parser& parser, std::string_view text);

  Json operator[](std::string_view key) const { return Json(value_[key]); }

  // Empty unless it is a string.
  std::string_view Text() const;
  // A string, or a number as text; otherwise empty.
  std::string Word() const;
  // A number, or a string that holds one.
  std::optional<double> Number() const;
  bool IsTrue() const;
  // Empty unless it is an array.
  std::vector<Json> Items() const;
  // Empty unless it is an object.
  std::vector<std::pair<std::string_view, Json>> Members() const;

 private:
  explicit Json(simdjson::simdjson_result<simdjson::dom::element> value) : value_(value) {}

  simdjson::simdjson_result<simdjson::dom::element> value_;
};

// Whether text that is no valid JSON looks like the start of some.
bool IsCutJson(std::string_view text);

}  // namespace fabscope
