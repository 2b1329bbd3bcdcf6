// Text in UTF-16 with its byte order mark, as Windows PowerShell's `>` writes it.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "server/model/files.h"

namespace fabscope {

inline bool IsUtf16(std::string_view start) {
  return start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
}

// The start of such a file as UTF-8, up to the first character that is cut or invalid.
std::string DecodeUtf16(std::string_view start);

// An invalid character is an UNREADABLE_FILE error.
std::unique_ptr<ByteStream> DecodeUtf16(std::unique_ptr<ByteStream> stream);

}  // namespace fabscope
