// Matches files against signatures, by the rules in upload.proto.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include <re2/re2.h>

#include "fabscope/v1/upload.pb.h"

namespace fabscope {

// How much of a file's start the patterns see.
inline constexpr int32_t kSignatureBytes = 4 << 10;
// Enough for all that a run summary lists.
inline constexpr int32_t kLongHeadBytes = 256 << 10;

class SignatureMatcher {
 public:
  // A signature with a pattern that does not compile matches nothing.
  explicit SignatureMatcher(const v1::ListSignaturesResponse& list);

  // The first that the file matches, or null. It lives as long as this.
  const v1::Signature* Match(std::string_view path, std::string_view head) const;

 private:
  struct Compiled {
    v1::Signature signature;
    std::unique_ptr<RE2> name;
    // Null if there is none.
    std::unique_ptr<RE2> unless_name;
    std::vector<std::unique_ptr<RE2>> content;
  };

  std::vector<Compiled> signatures_;
};

}  // namespace fabscope
