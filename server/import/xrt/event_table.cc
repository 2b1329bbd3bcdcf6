#include "server/import/xrt/event_table.h"

#include <algorithm>

#include <re2/re2.h>

namespace fabscope::xrt {
namespace {

enum EventField : uint8_t { kIdField, kStartIdField, kTimeField, kRowField, kFunctionField = 5 };

EventTable::Form FormOfTemplate(const columns::LineTemplate& line,
                                const columns::TemplateList& list, int64_t max_line_bytes) {
  // \x01A stands for a whole number, and \x01G for one with six decimals. Quotes are left to the
  // reader of text.
  static const RE2 kPlainEvent(
      R"(\x01A,(?:\x01A|0),\x01G,(?:\x01A|0),([A-Z][A-Z0-9_]*)(,\x01A)?(?:,[^"]*)?\r*\n)",
      RE2::Latin1);
  // A number whose column has more decimals than it is kept with added zeros.
  const auto is_unscaled = [&](const columns::Slot& slot) {
    return slot.decimals == list.columns()[slot.column].scale;
  };
  constexpr int64_t kMostBytesOfNumber = 21;
  std::string type_name;
  std::string function;
  if (std::ssize(line.text) + kMostBytesOfNumber * std::ssize(line.slots) > max_line_bytes ||
      !std::ranges::all_of(line.slots, is_unscaled) ||
      !RE2::FullMatch({line.text.data(), line.text.size()}, kPlainEvent, &type_name, &function))
    return {};
  const EventType* const type = FindEventType(type_name);
  const bool is_simple =
      type != nullptr &&
      (type->extras == Extras::kNone || (type->extras == Extras::kFunction && !function.empty()));
  return {.is_plain = true, .simple_type = is_simple ? type : nullptr};
}

}  // namespace

EventTable::EventTable(const columns::LineTable& table, int64_t max_line_bytes)
    : forms_(table.list.templates().size()),
      lines_(table.lines.data()),
      ids_(table.numbers[kIdField].data()),
      start_ids_(table.numbers[kStartIdField].data()),
      times_(table.numbers[kTimeField].data()),
      rows_(table.numbers[kRowField].data()),
      function_ids_(table.numbers[kFunctionField].data()) {
  // A field that is 0 in every line has no numbers to read.
  if (table.numbers[kStartIdField].empty() || table.numbers[kRowField].empty()) return;
  for (size_t id = 0; id < forms_.size(); ++id)
    forms_[id] = FormOfTemplate(table.list.templates()[id], table.list, max_line_bytes);
}

}  // namespace fabscope::xrt
