// The stored form of a chunk of spans, which docs/storage.md describes.
#pragma once

#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "server/model/span.h"

namespace fabscope {

// Small enough that a narrow window decodes little, large enough to compress well.
inline constexpr size_t kMaxChunkSpans = 16'384;

// Takes at most kMaxChunkSpans spans. Sorted ones come out smallest.
std::string EncodeChunk(const SpanColumns& spans);

// Damage of any kind is a DAMAGED_DATA error.
absl::StatusOr<SpanColumns> DecodeChunk(std::string_view bytes);

}  // namespace fabscope
