// Single Zstandard frames that record their size and a checksum. Safe to call from several threads.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fabscope {

std::string Compress(std::string_view bytes);

// The same for a plane of bytes, but without a checksum. What holds the frame must have one.
std::string CompressPlane(std::string_view plane);

// The size that `frame` claims for its content, if it is exactly one frame and records one.
std::optional<size_t> ContentSize(std::string_view frame);

// Replaces `content`, reusing its memory. False if the frame is damaged or holds more than
// `max_bytes`.
[[nodiscard]] bool Decompress(std::string_view frame, size_t max_bytes, std::string& content);

}  // namespace fabscope
