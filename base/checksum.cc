#include "base/checksum.h"

#include <new>

#include <xxhash.h>
// With it, the library takes the widest vectors that the processor has.
#if __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

namespace fabscope {

uint64_t ShortChecksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

LongChecksum::LongChecksum() : state_(XXH3_createState(), XXH3_freeState) {
  if (XXH3_128bits_reset(state_.get()) != XXH_OK) throw std::bad_alloc();
}

void LongChecksum::Add(std::string_view bytes) {
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
}

LongChecksum::Value LongChecksum::value() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
  return {hash.low64, hash.high64};
}

}  // namespace fabscope
