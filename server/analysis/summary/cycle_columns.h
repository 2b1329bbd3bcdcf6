// Times beside cycles.
#pragma once

#include "fabscope/v1/trace.pb.h"
#include "present/table.h"

namespace fabscope {

// If the clock's rate is known, gives each of these columns a twin in microseconds, at the table's
// end. Their ids end in "_cycles", and the twins' in "_us".
void AddTimesBesideCycles(const v1::Clock& clock, std::initializer_list<std::string_view> columns,
                          v1::Table& table);

}  // namespace fabscope
