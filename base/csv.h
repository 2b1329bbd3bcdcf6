#pragma once

#include <string>
#include <string_view>

namespace fabscope {

// Text as a cell that stays on one line, and stays text in a spreadsheet.
std::string CsvText(std::string_view text);

}  // namespace fabscope
