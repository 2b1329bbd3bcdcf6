#include "server/import/aie/packets.h"

#include <bit>
#include <charconv>

#include "base/status.h"

namespace fabscope::aie {
namespace {

constexpr size_t kHeadWords = kMinHeadBytes / sizeof(uint32_t);

// Nothing unless it is eight hex digits, or fewer after `0x`.
std::optional<uint32_t> WordOfLine(std::string_view line) {
  const bool is_prefixed = line.size() > 2 && line[0] == '0' && (line[1] == 'x' || line[1] == 'X');
  if (is_prefixed) line.remove_prefix(2);
  uint32_t word = 0;
  const auto [end, error] = std::from_chars(line.begin(), line.end(), word, 16);
  if (error != std::errc() || end != line.end() || (!is_prefixed && line.size() != 8))
    return std::nullopt;
  return word;
}

}  // namespace

std::optional<Source> SourceOfHeader(uint32_t word) {
  constexpr uint32_t kAlwaysZero = 0x7000'8FE0;
  // XRT's type for an interface tile, from 2023.2 on.
  constexpr uint32_t kInterfaceOfXrt = 4;
  const uint32_t type = word >> 12 & 7;
  if (std::popcount(word) % 2 == 0 || (word & kAlwaysZero) != 0 || type > kInterfaceOfXrt)
    return std::nullopt;
  return Source{static_cast<int32_t>(word >> 21 & 127), static_cast<int32_t>(word >> 16 & 31),
                type == kInterfaceOfXrt ? Module::kInterface : static_cast<Module>(type)};
}

bool IsPadding(Packet packet) { return std::ranges::count(packet, 0) == kPacketWords; }

bool HoldsWordsAsText(std::string_view head) {
  const std::vector<std::string_view> lines =
      FilledLines(head.substr(0, kMinHeadBytes), kPacketWords);
  return lines.size() == kPacketWords && std::ranges::all_of(lines, [](std::string_view line) {
           return WordOfLine(line).has_value();
         });
}

std::vector<uint32_t> FirstWords(std::string_view head) {
  std::vector<uint32_t> words;
  if (HoldsWordsAsText(head)) {
    for (const std::string_view line : FilledLines(head, kHeadWords))
      words.push_back(WordOfLine(line).value_or(0));
  } else {
    words.resize(std::min(head.size() / sizeof(uint32_t), kHeadWords));
    head.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(uint32_t));
  }
  return words;
}

absl::StatusOr<int64_t> ReadPackets(Import& import, size_t file, bool as_text,
                                    const std::function<void(Packet)>& take) {
  std::array<uint32_t, kPacketWords> packet{};
  int64_t bytes = 0;
  if (as_text) {
    LineReader lines = import.Lines(file);
    int64_t words = 0;
    for (std::string_view line; lines.Next(line) && import.trace().status().ok();) {
      std::optional<uint32_t> word = WordOfLine(line);
      if (!word && Trim(line).empty()) continue;
      if (!word) word = WordOfLine(Trim(line));
      if (!word)
        import.diagnostics().Count(kBadRow, lines.place(),
                                   "'{}' is no word in hex, and counts as filler", Excerpt(line));
      packet[words++ % kPacketWords] = word.value_or(0xFEFE'FEFE);
      if (words % kPacketWords == 0) take(packet);
    }
    RETURN_IF_ERROR(lines.status());
    return words;
  }
  for (const std::unique_ptr<ByteStream> stream = import.Bytes(file);
       import.trace().status().ok();) {
    ASSIGN_OR_RETURN(std::string_view stretch, stream->Next());
    if (stretch.empty()) break;
    while (!stretch.empty()) {
      const size_t filled = bytes % sizeof packet;
      const size_t copied =
          stretch.copy(reinterpret_cast<char*>(packet.data()) + filled, sizeof packet - filled);
      stretch.remove_prefix(copied);
      bytes += static_cast<int64_t>(copied);
      if (filled + copied == sizeof packet) take(packet);
    }
  }
  return bytes / int64_t{sizeof(uint32_t)};
}

}  // namespace fabscope::aie
