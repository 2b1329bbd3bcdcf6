#include "client/cli/render/span_table.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "present/time_columns.h"

namespace fabscope::cli {

SpanTables::SpanTables(const google::protobuf::RepeatedPtrField<v1::Track>& tracks,
                       v1::TimeUnit unit)
    : unit_(unit) {
  for (const v1::Track& track : tracks) paths_[track.id()] = absl::StrJoin(track.path(), "/");
}

v1::Table SpanTables::Of(std::string_view id, std::string_view title,
                         const google::protobuf::RepeatedPtrField<v1::Span>& spans) const {
  const TimeColumns time(unit_);
  v1::Table table = MakeTable(id, title, v1::SOURCE_UNSPECIFIED, {{"id", "Id"}, {"name", "Name"}});
  time.Add(table, "start", "Start");
  time.Add(table, "duration", "Duration");
  for (const ColumnSpec& column : {ColumnSpec{"bytes", "Bytes"},
                                   {"address", "Address"},
                                   {"detail", "Detail"},
                                   {"value", "Value"},
                                   {"track", "Track"}}) {
    AddColumn(table, column);
  }
  for (const v1::Span& span : spans) {
    AddRow(table,
           {span.id(), span.name(), time.Of(span.start()),
            span.instant() ? Cell() : time.Of(span.duration()),
            span.has_bytes() ? Cell(span.bytes()) : Cell(),
            span.has_address() ? Cell(fmt::format("{:#x}", span.address())) : Cell(), span.detail(),
            span.has_value() ? Cell(span.value()) : Cell(), paths_.at(span.track())});
  }
  return table;
}

}  // namespace fabscope::cli
