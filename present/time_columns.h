// Times in a table: milliseconds, or cycles where a clock counts those.
#pragma once

#include <string>

#include "fabscope/v1/trace.pb.h"
#include "present/table.h"

namespace fabscope {

class TimeColumns {
 public:
  explicit TimeColumns(v1::TimeUnit unit) : in_cycles_(unit == v1::TIME_UNIT_CYCLES) {}

  std::string symbol() const { return in_cycles_ ? "cycles" : "ms"; }

  // The column's id ends in its unit.
  void Add(v1::Table& table, std::string_view id, std::string_view title) const {
    AddColumn(table, {std::string(id) + "_" + symbol(), title, symbol()});
  }

  template <typename Ticks>
  double Of(Ticks ticks) const {
    return static_cast<double>(ticks) / (in_cycles_ ? 1 : 1e6);
  }

 private:
  bool in_cycles_;
};

}  // namespace fabscope
