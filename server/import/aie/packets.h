// The container of a raw trace: words, as text or binary, in packets of eight.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "server/import/aie/events.h"

namespace fabscope::aie {

inline constexpr size_t kPacketWords = 8;

using Packet = std::span<const uint32_t, kPacketWords>;

// Nothing if the word is no header.
std::optional<Source> SourceOfHeader(uint32_t word);

bool IsPadding(Packet packet);

// Whether a file that starts so holds words as text.
bool HoldsWordsAsText(std::string_view head);

// The words that a file starts with, in either form.
std::vector<uint32_t> FirstWords(std::string_view head);

// Hands over every whole packet, and returns how many words the file has.
absl::StatusOr<int64_t> ReadPackets(Import& import, size_t file, bool as_text,
                                    const std::function<void(Packet)>& take);

}  // namespace fabscope::aie
