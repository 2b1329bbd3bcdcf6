// Spans as rows of a table.
#pragma once

#include <map>
#include <string>

#include "fabscope/v1/trace.pb.h"
#include "present/table.h"

namespace fabscope::cli {

class SpanTables {
 public:
  SpanTables(const google::protobuf::RepeatedPtrField<v1::Track>& tracks, v1::TimeUnit unit);

  v1::Table Of(std::string_view id, std::string_view title,
               const google::protobuf::RepeatedPtrField<v1::Span>& spans) const;

 private:
  std::map<int32_t, std::string> paths_;
  v1::TimeUnit unit_;
};

}  // namespace fabscope::cli
