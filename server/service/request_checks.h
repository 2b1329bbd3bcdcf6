// Refuses malformed and oversized requests before any work is done for them.
#pragma once

#include <absl/status/status.h>

#include "base/status.h"
#include "fabscope/v1/diff.pb.h"
#include "fabscope/v1/history.pb.h"
#include "fabscope/v1/upload.pb.h"
#include "server/model/limits.h"

namespace fabscope {

absl::Status CheckLabels(const google::protobuf::Map<std::string, std::string>& labels,
                         const Limits& limits);
absl::Status CheckRunId(const std::string& run_id);
absl::Status CheckRequest(const v1::PlanUploadRequest& request, const Limits& limits);
absl::Status CheckRequest(const v1::CreateUploadRequest& request, const Limits& limits);
absl::Status CheckComparison(const v1::Comparison& comparison, const Limits& limits);
absl::Status CheckSpanFilter(const v1::SpanFilter& filter, const Limits& limits);

absl::Status CheckHistoryScope(const v1::HistoryScope& scope, const Limits& limits);
absl::Status CheckKeepDays(int32_t days);
absl::Status CheckPolicy(const v1::Policy& policy, const Limits& limits);
absl::Status CheckTexts(std::string_view what, const std::vector<std::string_view>& texts,
                        const Limits& limits);

// For a number that this release's enum lacks.
template <typename Enum>
absl::Status CheckEnum(Enum value) {
  const google::protobuf::EnumDescriptor& type = *google::protobuf::GetEnumDescriptor<Enum>();
  if (type.FindValueByNumber(value) != nullptr) return absl::OkStatus();
  return Fail(v1::ERROR_REASON_BAD_REQUEST, "{} has no value {}; give one that {} lists",
              type.name(), static_cast<int>(value), type.file()->name());
}

}  // namespace fabscope
