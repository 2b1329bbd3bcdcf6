#include "server/import/parse/utf16.h"

#include <cerrno>

#include <iconv.h>

#include "base/status.h"

namespace fabscope {
namespace {

class Utf16Decoder {
 public:
  // Replaces `text` by what these bytes complete. False at an invalid character.
  bool Decode(std::string_view bytes, std::string& text) {
    pending_ += bytes;
    text.resize(2 * pending_.size());
    char* in = pending_.data();
    char* out = text.data();
    size_t in_left = pending_.size();
    size_t out_left = text.size();
    const bool stopped = iconv(converter_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX;
    // EINVAL only says that the rest of a character is still to come.
    const bool is_valid = !stopped || errno == EINVAL;
    text.resize(text.size() - out_left);
    pending_.erase(0, pending_.size() - in_left);
    return is_valid;
  }

 private:
  std::unique_ptr<void, int (*)(iconv_t)> converter_{iconv_open("UTF-8", "UTF-16"), iconv_close};
  std::string pending_;
};

class Utf16Stream : public ByteStream {
 public:
  explicit Utf16Stream(std::unique_ptr<ByteStream> source) : source_(std::move(source)) {}

  absl::StatusOr<std::string_view> Next() override {
    while (true) {
      ASSIGN_OR_RETURN(const std::string_view bytes, source_->Next());
      if (bytes.empty()) return bytes;
      if (!decoder_.Decode(bytes, text_)) {
        return Fail(v1::ERROR_REASON_UNREADABLE_FILE,
                    "it starts as UTF-16, but does not go on as that; upload the original file");
      }
      if (!text_.empty()) return std::string_view(text_);
    }
  }

 private:
  std::unique_ptr<ByteStream> source_;
  Utf16Decoder decoder_;
  std::string text_;
};

}  // namespace

std::string DecodeUtf16(std::string_view start) {
  std::string text;
  Utf16Decoder().Decode(start, text);
  return text;
}

std::unique_ptr<ByteStream> DecodeUtf16(std::unique_ptr<ByteStream> stream) {
  return std::make_unique<Utf16Stream>(std::move(stream));
}

}  // namespace fabscope
