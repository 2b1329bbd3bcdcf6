#include "base/line_templates.h"

#include <algorithm>

namespace fabscope::columns {

bool TemplateList::Add(std::string_view text) {
  text = texts_.emplace_back(text);
  LineTemplate& line = templates_.emplace_back(LineTemplate{text});
  uint32_t fields = 0;
  size_t field = 0;
  for (size_t mark = text.find(kNumberMark); mark != std::string_view::npos;
       mark = text.find(kNumberMark)) {
    const std::string_view lead = text.substr(0, mark);
    field += std::ranges::count_if(lead, EndsField);
    const auto decimals = static_cast<uint8_t>(text[mark + 1] - 'A');
    if (field >= kMostFields || decimals > kMostDecimals || (fields >> field & 1) != 0)
      return false;
    fields |= uint32_t{1} << field;
    line.slots.push_back(
        {.lead = lead, .field = static_cast<uint8_t>(field), .decimals = decimals});
    text.remove_prefix(mark + 2);
  }
  line.tail = text;

  const Group group = GroupOf(line.slots, fields);
  line.group = group.number;
  uint16_t number = group.first_column;
  for (Slot& slot : line.slots) {
    slot.column = number++;
    Column& column = columns_[slot.column];
    column.scale = std::max(column.scale, slot.decimals);
    column.fewest_decimals = std::min(column.fewest_decimals, slot.decimals);
  }
  return columns_.size() <= kMostColumns && templates_.size() <= kMostTemplates;
}

TemplateList::Group TemplateList::GroupOf(const std::vector<Slot>& slots, uint32_t fields) {
  const Group next{static_cast<uint16_t>(groups_.size()), static_cast<uint16_t>(columns_.size())};
  const auto [group, is_new] = groups_.try_emplace(fields, next);
  if (!is_new) return group->second;
  for (const Slot& slot : slots) columns_.push_back({next.number, slot.field, fields});
  fields_ |= fields;
  return next;
}

}  // namespace fabscope::columns
