// Text helpers for std::string_view, which Debian's Abseil does not take.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/strings/string_view.h>

namespace fabscope {

inline absl::string_view AbslView(std::string_view text) { return {text.data(), text.size()}; }

std::string_view Trim(std::string_view text);
std::string Lower(std::string_view text);
bool Contains(std::string_view text, std::string_view part);
bool EqualsIgnoringCase(std::string_view a, std::string_view b);

// Removes `prefix` or `suffix`, in any letter case, and says whether it was there.
bool ConsumePrefix(std::string_view& text, std::string_view prefix);
bool ConsumeSuffix(std::string_view& text, std::string_view suffix);

// Always has at least one part.
std::vector<std::string_view> Split(std::string_view text, char separator);

// The whole text, but for white space around it, must be the number. Never NaN or infinite.
std::optional<int64_t> ParseInt(std::string_view text);
std::optional<double> ParseDouble(std::string_view text);

// Whether Protobuf and PostgreSQL both take it as text: UTF-8 without NUL.
bool IsText(std::string_view bytes);

// Bytes from a file as text that is safe to store and send. Bytes that are not text are escaped as
// \xNN, and past `max_bytes` the rest is replaced by a digest, so distinct inputs stay distinct.
std::string ToText(std::string_view bytes, size_t max_bytes = 2048);

// With control characters escaped, so that it stays on one line and cannot drive a terminal.
std::string Printable(std::string_view text);

// The start of `bytes`, as text, to quote in a message.
std::string Excerpt(std::string_view bytes);

// "1 file", "2 files".
std::string Counted(int64_t count, std::string_view noun);

// "12.3 MB".
std::string ByteSize(int64_t bytes);

}  // namespace fabscope
