#include "base/text.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/core.h>

#include "base/sha256.h"

namespace fabscope {
namespace {

// The code point, if the text starts with one that reorders the rest of its line; otherwise 0.
int DirectionMarkAt(std::string_view text) {
  if (text.size() < 3 || text[0] != '\xe2') return 0;
  const int point = 0x2000 | (text[1] & 0x3f) << 6 | (text[2] & 0x3f);
  return (point >= 0x202a && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069) ? point : 0;
}

// At most `max_bytes` of `bytes`, not ending inside a UTF-8 sequence.
std::string_view CutBetweenCharacters(std::string_view bytes, size_t max_bytes) {
  if (bytes.size() <= max_bytes) return bytes;
  size_t size = max_bytes;
  while (size > 0 && max_bytes - size < 3 && (bytes[size] & 0xC0) == 0x80) --size;
  return bytes.substr(0, size);
}

}  // namespace

std::string_view Trim(std::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace(AbslView(text));
  return {trimmed.data(), trimmed.size()};
}

std::string Lower(std::string_view text) { return absl::AsciiStrToLower(AbslView(text)); }

bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool EqualsIgnoringCase(std::string_view a, std::string_view b) {
  return absl::EqualsIgnoreCase(AbslView(a), AbslView(b));
}

bool ConsumePrefix(std::string_view& text, std::string_view prefix) {
  if (!absl::StartsWithIgnoreCase(AbslView(text), AbslView(prefix))) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool ConsumeSuffix(std::string_view& text, std::string_view suffix) {
  if (!absl::EndsWithIgnoreCase(AbslView(text), AbslView(suffix))) return false;
  text.remove_suffix(suffix.size());
  return true;
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  if (text.empty()) return {text};
  std::vector<std::string_view> parts;
  for (const absl::string_view part : absl::StrSplit(AbslView(text), separator)) {
    parts.emplace_back(part.data(), part.size());
  }
  return parts;
}

std::optional<int64_t> ParseInt(std::string_view text) {
  int64_t value = 0;
  if (!absl::SimpleAtoi(AbslView(text), &value)) return std::nullopt;
  return value;
}

std::optional<double> ParseDouble(std::string_view text) {
  double value = 0;
  if (!absl::SimpleAtod(AbslView(text), &value) || !std::isfinite(value)) return std::nullopt;
  return value;
}

bool IsText(std::string_view bytes) {
  if (bytes.find('\0') != std::string_view::npos) return false;
  // The conversion drops whatever is not UTF-8.
  return boost::locale::conv::utf_to_utf<char>(bytes.data(), bytes.data() + bytes.size()).size() ==
         bytes.size();
}

std::string ToText(std::string_view bytes, size_t max_bytes) {
  const std::string_view kept = CutBetweenCharacters(bytes, max_bytes);
  std::string text = IsText(kept) ? std::string(kept) : absl::CHexEscape(AbslView(kept));
  if (kept.size() < bytes.size()) text += "..." + Sha256::HexOf(bytes).substr(0, 12);
  return text;
}

std::string Printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }))
    return std::string(text);
  std::string shown;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
    // U+0080 to U+009F are controls too.
    if (byte == 0xc2 && next >= 0x80 && next < 0xa0) {
      shown += fmt::format("\\u{:04x}", next);
      ++i;
    } else if (const int mark = DirectionMarkAt(text.substr(i)); mark != 0) {
      shown += fmt::format("\\u{:04x}", mark);
      i += 2;
    } else if (byte < 0x20 || byte == 0x7f) {
      shown += fmt::format("\\x{:02x}", byte);
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string Excerpt(std::string_view bytes) {
  const std::string_view kept = CutBetweenCharacters(bytes, 80);
  return ToText(kept) + (kept.size() < bytes.size() ? "..." : "");
}

std::string Counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string ByteSize(int64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  auto value = static_cast<double>(bytes) / 1000;
  for (const char* unit : {"KB", "MB", "GB"}) {
    if (value < 999.95) return fmt::format("{:.1f} {}", value, unit);
    value /= 1000;
  }
  return fmt::format("{:.1f} TB", value);
}

}  // namespace fabscope
