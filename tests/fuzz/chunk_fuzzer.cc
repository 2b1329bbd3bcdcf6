// Decodes a stored chunk. What decodes must come through encoding unchanged.
#include <zlib.h>

#include "server/model/chunk_codec.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/support/bundle.h"

namespace fabscope::testing {

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (auto& [path, bytes] : Unpack(BytesOf(data, size))) {
    // Without the right checksum, no input would get past it.
    const auto checksum = static_cast<uint32_t>(
        crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
    bytes.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
    const absl::StatusOr<SpanColumns> spans = DecodeChunk(bytes);
    if (!spans.ok()) continue;
    const SpanColumns again = DecodeChunk(EncodeChunk(*spans)).value();
    for (size_t i = 0; i < spans->size(); ++i) {
      if (again[i] != (*spans)[i]) RequireNo("a span changed");
    }
  }
  return 0;
}

}  // namespace fabscope::testing
