// Reads the fields of a binary record, one after another.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>

namespace fabscope {

// Past the end it gives zeros and empty text, so a caller checks overran() once per record.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes, std::endian order = std::endian::little)
      : rest_(bytes), order_(order) {}

  std::string_view Bytes(size_t count) {
    overran_ = overran_ || count > rest_.size();
    const std::string_view taken = rest_.substr(0, overran_ ? 0 : count);
    rest_.remove_prefix(std::min(count, rest_.size()));
    return taken;
  }

  uint64_t Number(size_t width) {
    const std::string_view bytes = Bytes(width);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.size(); ++i) {
      const char byte = bytes[order_ == std::endian::big ? i : bytes.size() - 1 - i];
      number = number << 8 | static_cast<uint8_t>(byte);
    }
    return number;
  }

  // From a field that is padded with zeros.
  std::string_view Text(size_t width) {
    const std::string_view field = Bytes(width);
    return field.substr(0, field.find('\0'));
  }

  size_t left() const { return rest_.size(); }
  bool overran() const { return overran_; }

 private:
  std::string_view rest_;
  std::endian order_;
  bool overran_ = false;
};

}  // namespace fabscope
