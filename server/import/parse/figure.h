// Numbers that files give as measurements. Analyses multiply and divide a few of them, which must
// stay finite; so what no instrument could give is not a number, or 0.
#pragma once

#include <cmath>
#include <optional>
#include <string_view>

#include "base/text.h"

namespace fabscope {

inline std::optional<double> AsFigure(std::optional<double> number) {
  if (!number || std::abs(*number) > 1e60) return std::nullopt;
  return std::abs(*number) < 1e-60 ? 0 : *number;
}

inline std::optional<double> ParseFigure(std::string_view text) {
  return AsFigure(ParseDouble(text));
}

}  // namespace fabscope
