// Reads the events of a VTF trace from a piece in columns, whose numbers need no parsing.
#pragma once

#include <vector>

#include "base/line_table.h"
#include "server/import/xrt/vtf_event.h"

namespace fabscope::xrt {

class EventTable {
 public:
  // What a template's lines are.
  struct Form {
    // Events as the runtime writes them.
    bool is_plain = false;
    // Null unless their extras are of no use, or are a function's id and so in function_id().
    const EventType* simple_type = nullptr;
  };

  // `table` must outlive this. Lines that may be longer than `max_line_bytes` are not plain.
  EventTable(const columns::LineTable& table, int64_t max_line_bytes);

  const Form& FormOf(size_t row) const { return forms_[lines_[row]]; }

  // Gives a plain row's event, but without `rest`. False if a number is out of the usual range.
  [[gnu::always_inline]] bool Read(size_t row, VtfEvent& event) const {
    event.id = static_cast<int64_t>(ids_[row]);
    event.start_id = static_cast<int64_t>(start_ids_[row]);
    event.time = static_cast<int64_t>(times_[row]);
    event.row = static_cast<int64_t>(rows_[row]);
    return ids_[row] > 0 && (ids_[row] | start_ids_[row] | rows_[row]) < kLargeId &&
           times_[row] < kLateTime;
  }

  uint64_t function_id(size_t row) const { return function_ids_[row]; }

 private:
  // These have at most 18 digits, and times at most 9 before the point.
  static constexpr uint64_t kLargeId = columns::kPowersOfTen[18];
  static constexpr uint64_t kLateTime = columns::kPowersOfTen[9 + 6];

  std::vector<Form> forms_;
  const uint32_t* lines_;
  const uint64_t* ids_;
  const uint64_t* start_ids_;
  const uint64_t* times_;
  const uint64_t* rows_;
  const uint64_t* function_ids_;
};

}  // namespace fabscope::xrt
