#include "server/import/parse/json.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "server/import/parse/figure.h"

namespace fabscope {

absl::StatusOr<Json> Json::Parse(simdjson::dom::parser& parser, std::string_view text) {
  const auto root = parser.parse(text.data(), text.size());
  if (root.error() == simdjson::SUCCESS) return Json(root);
  return Fail(v1::ERROR_REASON_UNREADABLE_FILE, "it is not valid JSON ({}); copy the file again",
              simdjson::error_message(root.error()));
}

bool IsCutJson(std::string_view text) {
  return std::ranges::count(text, '{') > std::ranges::count(text, '}');
}

std::string_view Json::Text() const {
  std::string_view text;
  return value_.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

std::string Json::Word() const {
  if (int64_t whole = 0; value_.get(whole) == simdjson::SUCCESS) return std::to_string(whole);
  return value_.is_number() ? simdjson::minify(value_.value_unsafe()) : std::string(Text());
}

std::optional<double> Json::Number() const {
  double number = 0;
  return AsFigure(value_.get(number) == simdjson::SUCCESS ? number : ParseDouble(Text()));
}

bool Json::IsTrue() const {
  bool truth = false;
  return value_.get(truth) == simdjson::SUCCESS && truth;
}

std::vector<Json> Json::Items() const {
  std::vector<Json> items;
  if (simdjson::dom::array array; value_.get(array) == simdjson::SUCCESS) {
    for (simdjson::dom::element item : array) items.push_back(Json(simdjson::dom::element(item)));
  }
  return items;
}

std::vector<std::pair<std::string_view, Json>> Json::Members() const {
  std::vector<std::pair<std::string_view, Json>> members;
  if (simdjson::dom::object object; value_.get(object) == simdjson::SUCCESS) {
    for (const auto [key, value] : object) {
      members.emplace_back(key, Json(simdjson::dom::element(value)));
    }
  }
  return members;
}

}  // namespace fabscope
