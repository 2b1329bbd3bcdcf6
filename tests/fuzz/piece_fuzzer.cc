// Takes any bytes both as a file's, which must come back whole, and as a piece from a stranger.
#include "base/pieces.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/support/bundle.h"

namespace fabscope::testing {

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr size_t kPieceBytes = 2 << 20;
  DecodedPiece back;
  for (const auto& [path, bytes] : Unpack(BytesOf(data, size))) {
    if (DecodePiece(bytes, kPieceBytes, back) && back.bytes.size() != SizeOfDecoded(bytes))
      RequireNo("a piece gave another size than it claims");
    if (!DecodePiece(EncodePiece(bytes), bytes.size(), back) || back.bytes != bytes)
      RequireNo("a piece changed");
    std::optional<std::string> columns = EncodeColumns(bytes);
    if (!columns) continue;
    if (!DecodeColumns(*columns, back) || back.bytes != bytes) RequireNo("columns changed");
    // Mutating text never makes a well-formed piece, so one is damaged here.
    const size_t damage = std::hash<std::string>()(bytes);
    (*columns)[damage % columns->size()] = static_cast<char>(damage >> 32);
    if (DecodePiece(*columns, kPieceBytes, back) && back.bytes != bytes)
      RequireNo("damage went unseen");
  }
  return 0;
}

}  // namespace fabscope::testing
