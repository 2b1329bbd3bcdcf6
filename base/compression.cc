#include "base/compression.h"

#include <memory>
#include <new>

#include <zstd.h>

namespace fabscope {

namespace {

// 0 for `shortest_match` leaves it to the level.
std::string CompressWith(std::string_view bytes, int shortest_match, bool with_checksum) {
  thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                                ZSTD_freeCCtx);
  // Higher levels cost far more time than they save; negative ones cost much space.
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  // In a trace, the matches worth having are a few lines back. A small table finds only those, and
  // is a tenth faster and smaller.
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_hashLog, 10);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, with_checksum ? 1 : 0);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_minMatch, shortest_match);
  const size_t capacity = ZSTD_compressBound(bytes.size());
  const auto buffer = std::make_unique_for_overwrite<char[]>(capacity);
  const size_t size =
      ZSTD_compress2(context.get(), buffer.get(), capacity, bytes.data(), bytes.size());
  // With a buffer of the bound's size, only memory can run out.
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  return {buffer.get(), size};
}

}  // namespace

std::string Compress(std::string_view bytes) {
  return CompressWith(bytes, 0, /*with_checksum=*/true);
}

std::string CompressPlane(std::string_view plane) {
  // Few values make short matches by chance, which take time and more room than their bytes.
  return CompressWith(plane, 7, /*with_checksum=*/false);
}

std::optional<size_t> ContentSize(std::string_view frame) {
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size == ZSTD_CONTENTSIZE_UNKNOWN || size == ZSTD_CONTENTSIZE_ERROR ||
      ZSTD_findFrameCompressedSize(frame.data(), frame.size()) != frame.size()) {
    return std::nullopt;
  }
  return size;
}

bool Decompress(std::string_view frame, size_t max_bytes, std::string& content) {
  thread_local const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                                ZSTD_freeDCtx);
  const std::optional<size_t> size = ContentSize(frame);
  if (!size || *size > max_bytes) return false;
  content.resize(*size);
  return ZSTD_decompressDCtx(context.get(), content.data(), content.size(), frame.data(),
                             frame.size()) == *size;
}

}  // namespace fabscope
