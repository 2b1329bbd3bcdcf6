#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <openssl/types.h>

namespace fabscope {

class Sha256 {
 public:
  Sha256();

  void Add(std::string_view bytes);

  // The digest of all that was added. Call once.
  std::string Hex();

  static std::string HexOf(std::string_view bytes);

 private:
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context_;
};

}  // namespace fabscope
