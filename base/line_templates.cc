#include "base/line_templates.h"

#include <algorithm>
#include <bit>

namespace fabscope::columns {
namespace {

Literal LiteralOf(std::string_view text) {
  Literal literal{text};
  text.copy(literal.head.data(), literal.head.size());
  return literal;
}

}  // namespace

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
    line.slots.push_back({.lead = LiteralOf(lead),
                          .field = static_cast<uint8_t>(field),
                          .decimals = decimals,
                          .first_field = static_cast<uint8_t>(std::countr_zero(fields))});
    text.remove_prefix(mark + 2);
  }
  line.tail = LiteralOf(text);
  const auto [first, is_new] = first_columns_.try_emplace(fields, column_count_);
  if (is_new) column_count_ += line.slots.size();
  for (size_t i = 0; i < line.slots.size(); ++i)
    line.slots[i].column = static_cast<uint16_t>(first->second + i);
  return column_count_ <= kMostColumns;
}

void TemplateList::FindScales() {
  std::vector<uint8_t> scales(column_count_);
  for (const LineTemplate& line : templates_) {
    for (const Slot& slot : line.slots)
      scales[slot.column] = std::max(scales[slot.column], slot.decimals);
  }
  for (LineTemplate& line : templates_) {
    for (Slot& slot : line.slots) slot.scale = scales[slot.column];
  }
}

void TemplateList::SetBases(const std::vector<Base>& bases) {
  std::array<bool, kMostFields> may_be_named{};
  for (const LineTemplate& line : templates_) {
    for (const Slot& slot : line.slots)
      may_be_named[slot.field] |= bases[slot.column] == kNamedLine;
  }
  for (LineTemplate& line : templates_) {
    for (Slot& slot : line.slots) {
      slot.may_be_named = may_be_named[slot.field];
      slot.base_cell = Bases::CellOf(bases[slot.column], slot);
    }
  }
}

std::vector<size_t> TemplateList::ColumnSizes(const std::vector<uint32_t>& lines) const {
  std::vector<size_t> uses(templates_.size());
  for (const uint32_t line : lines) ++uses[line];
  std::vector<size_t> sizes(column_count_);
  for (size_t id = 0; id < uses.size(); ++id) {
    for (const Slot& slot : templates_[id].slots) sizes[slot.column] += uses[id];
  }
  return sizes;
}

uint16_t Bases::CellOf(Base base, const Slot& slot) {
  const std::array<size_t, kBaseCount> cells = {0, kFields + slot.field, kFields + slot.first_field,
                                                kColumns + slot.column,
                                                kLines + slot.field * kLineNames};
  return static_cast<uint16_t>(cells[base]);
}

}  // namespace fabscope::columns
