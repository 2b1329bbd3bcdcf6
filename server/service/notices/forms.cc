#include "server/service/notices/forms.h"

#include <array>

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include "base/json.h"
#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"

namespace fabscope {
namespace {

constexpr std::string_view kSecretPrefix = "whsec_";

using Bytes32 = std::array<unsigned char, 32>;

std::string Base64Of(const Bytes32& bytes) {
  return absl::Base64Escape(std::string(bytes.begin(), bytes.end()));
}

// In a block of code, neither Slack nor Mattermost reads markup. Slack still reads <...>, and a
// space of no width keeps an @ from calling anybody.
std::string ChatMessageOf(const v1::Notice& notice) {
  const std::string text = absl::StrReplaceAll(
      Printable(fmt::format("{}: {}", BaseName(notice.project()), notice.text())),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"`", "'"}, {"@", "@\u200B"}});
  return fmt::format(R"({{"text":{}}})",
                     JsonString(fmt::format("```\n{}\n```\n{}", text, notice.link())));
}

}  // namespace

Outgoing InForm(const v1::Notice& notice, v1::NoticeForm form) {
  return {
      notice.event(), notice.text(),
      form == v1::NOTICE_FORM_SLACK ? ChatMessageOf(notice) : ToJson(notice, JsonLayout::kCompact)};
}

absl::StatusOr<std::string> NewSigningSecret() {
  Bytes32 key{};
  if (RAND_bytes(key.data(), key.size()) != 1)
    return Fail(v1::ERROR_REASON_INTERNAL, "the system gives no random numbers");
  return std::string(kSecretPrefix) + Base64Of(key);
}

std::string SignatureOf(const std::string& secret, const std::string& id, int64_t seconds,
                        const std::string& body) {
  std::string key;
  absl::Base64Unescape(secret.substr(kSecretPrefix.size()), &key);
  const std::string content = fmt::format("{}.{}.{}", id, seconds, body);
  Bytes32 digest{};
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
       reinterpret_cast<const unsigned char*>(content.data()), content.size(), digest.data(),
       nullptr);
  return "v1," + Base64Of(digest);
}

}  // namespace fabscope
