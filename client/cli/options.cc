#include "client/cli/options.h"

#include <algorithm>

#include "base/text.h"

namespace fabscope::cli {
namespace {

CLI::Validator Utf8() {
  return {
      [](const std::string& text) { return std::string(IsText(text) ? "" : "write it in UTF-8"); },
      ""};
}

}  // namespace

CLI::Option* AddTextOption(CLI::App& command, const std::string& name,
                           const std::string& description, const TakeText& set) {
  return command.add_option_function<std::string>(name, set, description)->check(Utf8());
}

CLI::Option* AddTextOption(CLI::App& command, const std::string& name,
                           const std::string& description, std::string& field) {
  return command.add_option(name, field, description)->check(Utf8());
}

CLI::Option* AddRepeatedOption(CLI::App& command, const std::string& name,
                               const std::string& description, const TakeText& add) {
  return command
      .add_option(
          name,
          [add](const CLI::results_t& values) {
            std::ranges::for_each(values, add);
            return true;
          },
          description + " (repeatable)")
      ->take_all()
      ->check(Utf8());
}

CLI::Validator Decimal() {
  return {[](std::string& text) {
            const std::optional<int64_t> number = ParseInt(text);
            if (number) text = std::to_string(*number);
            return std::string(number ? "" : "write a whole number");
          },
          ""};
}

}  // namespace fabscope::cli
