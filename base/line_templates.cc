#include "base/line_templates.h"

#include <algorithm>

namespace fabscope::columns {

bool TemplateList::Add(std::string_view text) {
  LineTemplate& line = templates_.emplace_back();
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
  const auto [first, is_new] = first_columns_.try_emplace(fields, column_count_);
  if (is_new) column_count_ += line.slots.size();
  for (size_t i = 0; i < line.slots.size(); ++i)
    line.slots[i].column = static_cast<uint16_t>(first->second + i);
  return column_count_ <= kMostColumns;
}

}  // namespace fabscope::columns
